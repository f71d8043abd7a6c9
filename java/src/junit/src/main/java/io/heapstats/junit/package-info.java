/**
 * Leak checks for JUnit Jupiter 5.8 and later. A failure's message is the trace.
 *
 * <p>{@link io.heapstats.junit.LeakWatch} is about single objects, so it is safe in parallel tests.
 * {@link io.heapstats.junit.NoInstancesAfter} and {@link io.heapstats.junit.NoGrowth} are about the
 * whole heap, so they take JUnit's global lock, and no other test runs beside theirs.
 */
@NullMarked
package io.heapstats.junit;

import org.jspecify.annotations.NullMarked;
