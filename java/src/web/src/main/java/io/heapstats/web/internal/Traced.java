package io.heapstats.web.internal;

import io.heapstats.LeakTrace;
import java.time.Instant;
import java.util.List;

/** The paths to a class or a loader, as one look at the heap has found them. */
final class Traced {
  final Instant takenAt;
  final List<LeakTrace> traces;
  final boolean isOfLoader;

  Traced(Instant takenAt, List<LeakTrace> traces, boolean isOfLoader) {
    this.takenAt = takenAt;
    this.traces = traces;
    this.isOfLoader = isOfLoader;
  }
}
