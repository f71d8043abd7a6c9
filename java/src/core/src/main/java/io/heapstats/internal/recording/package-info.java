/** Writes a monitor's recording, and reads it back. */
@NullMarked
package io.heapstats.internal.recording;

import org.jspecify.annotations.NullMarked;
