package io.heapstats.internal.assertion;

import io.heapstats.internal.graph.Exclusions;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** Checks that a class has no instances left. */
public final class InstanceCheck {
  private static final int SHOWN_PATHS = 5;

  private InstanceCheck() {}

  /**
   * Throws an {@code AssertionError} with their traces, unless all instances of its subtypes go
   * within that time.
   */
  public static void assertNoInstances(Class<?> type, Exclusions exclusions, Duration timeout) {
    if (type.isArray() || type.isPrimitive()) {
      throw new IllegalArgumentException(type.getTypeName() + " is no class or interface.");
    }
    Patience.await(
        timeout,
        isLast -> {
          Optional<String> complaint = whoHolds(type, exclusions);
          return complaint.isPresent() && ForcedCollection.run()
              ? whoHolds(type, exclusions)
              : complaint;
        });
  }

  private static Optional<String> whoHolds(Class<?> type, Exclusions exclusions) {
    try (Graph graph = Graph.of(null, exclusions)) {
      List<Trace> paths = graph.paths(Subjects.subtypesOf(type));
      if (!paths.isEmpty()) {
        String shown =
            paths.stream()
                .limit(SHOWN_PATHS)
                .map(Trace::toString)
                .collect(Collectors.joining("\n\n"));
        return Optional.of(shown + Text.more(paths.size() - SHOWN_PATHS));
      }
      Optional<String> blindSpots = graph.blindSpots();
      // A snapshot counts what the collector keeps, whether a graph can see its holder or not.
      long unseen =
          blindSpots.isPresent()
              ? SnapshotContent.take(Wish.DEFAULT).instancesOfSubtypes(type)
                  - graph.tally(Subjects.subtypesOf(type)).count()
              : 0;
      String what = Text.count(unseen, "instance") + " of " + Text.printable(type.getTypeName());
      return blindSpots
          .filter(it -> unseen > 0)
          .map(it -> what + " survived a collection, with no holder in sight. " + it);
    }
  }
}
