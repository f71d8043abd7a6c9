/** Shared by the HeapStats modules. It is no API, and changes without notice. */
@NullMarked
package io.heapstats.internal;

import org.jspecify.annotations.NullMarked;
