package io.heapstats.web.internal;

import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.RetainedGroup;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one graph said of the whole heap. */
final class Holdings {
  final Instant takenAt;
  final List<LeakSuspect> suspects;

  /** An incident has none. */
  final @Nullable RetainedGroup tree;

  final long totalBytes;
  final List<String> gaps;

  Holdings(HeapGraph graph) {
    takenAt = Instant.now();
    suspects = graph.suspects();
    tree = graph.retainedTree();
    totalBytes = graph.totalBytes();
    gaps = graph.blindSpots().map(Collections::singletonList).orElse(Collections.emptyList());
  }

  Holdings(Incident incident) {
    takenAt = incident.time();
    suspects = incident.suspects();
    tree = null;
    // A provisional incident's snapshot is older than its graph.
    totalBytes =
        Math.max(
            incident.snapshot().map(HeapSnapshot::totalBytes).orElse(0L),
            suspects.stream().mapToLong(LeakSuspect::retainedBytes).sum());
    gaps = incident.gaps();
  }
}
