/** The parts of the monitor that make no public result. No API. */
@NullMarked
package io.heapstats.internal.monitor;

import org.jspecify.annotations.NullMarked;
