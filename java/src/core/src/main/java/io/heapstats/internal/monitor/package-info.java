/** A monitor's thread, which feeds its watches. */
@NullMarked
package io.heapstats.internal.monitor;

import org.jspecify.annotations.NullMarked;
