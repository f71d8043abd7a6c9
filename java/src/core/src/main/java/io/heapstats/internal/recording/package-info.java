/** Snapshot files and recordings, as bytes. No API. */
@NullMarked
package io.heapstats.internal.recording;

import org.jspecify.annotations.NullMarked;
