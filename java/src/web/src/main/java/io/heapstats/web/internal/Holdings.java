package io.heapstats.web.internal;

import io.heapstats.HeapGraph;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.Holding;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.ProfileDiff;
import io.heapstats.RetainedGroup;
import io.heapstats.internal.growth.Ledger;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one graph or incident said of the whole heap. */
final class Holdings {
  /** A gain is worth telling if it is one part in so many of the largest. */
  private static final int TELLING_PART = 8;

  final Instant takenAt;
  final List<LeakSuspect> suspects;

  /** Those of the suspects whose contents are what they have gained before an incident. */
  final List<LeakSuspect> gainers;

  /** An incident has none. */
  final @Nullable RetainedGroup tree;

  final long totalBytes;
  final List<String> gaps;

  Holdings(HeapGraph graph) {
    takenAt = graph.takenAt();
    suspects = graph.suspects();
    gainers = Collections.emptyList();
    tree = graph.retainedTree();
    totalBytes = graph.totalBytes();
    gaps = graph.blindSpots().map(Collections::singletonList).orElse(Collections.emptyList());
  }

  /** {@code grown} is what {@link #grownBefore} gives for it. */
  Holdings(Incident incident, List<Holding> grown) {
    // One that could not look at the heap has the monitor's last profile.
    takenAt = incident.profile().map(HeapProfile::takenAt).orElse(incident.time());
    suspects = incident.suspects();
    gainers =
        suspects.stream()
            .filter(suspect -> grown.stream().anyMatch(it -> isOf(it.trace(), suspect.trace())))
            .collect(Collectors.toList());
    tree = null;
    // A provisional incident's snapshot is older than its graph.
    totalBytes =
        Math.max(
            incident.snapshot().map(HeapSnapshot::totalBytes).orElse(0L),
            suspects.stream().mapToLong(LeakSuspect::retainedBytes).sum());
    gaps = incident.gaps();
  }

  /** Those of its suspects that have gained much on the way to it, most gained first. */
  static List<Holding> grownBefore(Incident incident) {
    List<Holding> changed =
        incident.growth().map(ProfileDiff::holdings).orElse(Collections.emptyList());
    List<LeakSuspect> suspects = incident.suspects();
    return changed.stream()
        .filter(
            it -> it.bytes() >= Math.max(Ledger.LEAST_GAIN, changed.get(0).bytes() / TELLING_PART))
        .filter(it -> suspects.stream().anyMatch(suspect -> isOf(it.trace(), suspect.trace())))
        .collect(Collectors.toList());
  }

  /** Whether both have the same holder. */
  static boolean isOf(LeakTrace one, LeakTrace other) {
    return one.field().equals(other.field())
        && (one.field().isPresent() || one.root().method().equals(other.root().method()));
  }
}
