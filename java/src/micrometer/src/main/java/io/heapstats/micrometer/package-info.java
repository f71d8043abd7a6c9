/** Metrics for a fleet. Start at {@link io.heapstats.micrometer.HeapStatsMetrics}. */
@NullMarked
package io.heapstats.micrometer;

import org.jspecify.annotations.NullMarked;
