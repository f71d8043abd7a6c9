/** What a snapshot has counted, decoded from its message. */
@NullMarked
package io.heapstats.internal.snapshot;

import org.jspecify.annotations.NullMarked;
