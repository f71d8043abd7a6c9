/**
 * What is on this JVM's heap, who holds it, and which classes came and went. Start at {@link
 * io.heapstats.HeapStats}, {@link io.heapstats.Leaks}, {@link io.heapstats.HeapMonitor}, {@link
 * io.heapstats.ClassTracker} or {@link io.heapstats.ObjectTracker}.
 *
 * <p>Everything here is thread-safe, and results are immutable.
 */
@NullMarked
package io.heapstats;

import org.jspecify.annotations.NullMarked;
