/** The snapshots that a monitor or an endpoint keeps in native memory. */
@NullMarked
package io.heapstats.internal.history;

import org.jspecify.annotations.NullMarked;
