package io.heapstats.internal.growth;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * The bytes of one class at the end of each path of a graph, and which of the paths have its
 * growth.
 */
final class Footprint {
  static final Footprint NONE = new Footprint(Collections.emptyMap(), Collections.emptyList());

  private static final int MOST_BLAMED = 2;

  /** A path that has gained less than one part in so many of the class's gain is mere noise. */
  private static final int TELLING_PART = 20;

  /** Keys of paths, most likely first. */
  final List<Integer> blamed;

  private final Map<Integer, Long> bytes;

  private Footprint(Map<Integer, Long> bytes, List<Integer> blamed) {
    this.bytes = bytes;
    this.blamed = blamed;
  }

  /**
   * The footprint of a later graph, which has these bytes by the keys of its paths. It blames the
   * paths that have grown most since this one. If none has grown by much, as when the two graphs
   * are moments apart, those that this one blames stay. With neither, it blames those whose size is
   * nearest to what the class has {@code gained}.
   */
  Footprint next(Map<Integer, Long> now, long gained) {
    ToDoubleFunction<Map.Entry<Integer, Long>> growth =
        it -> it.getValue() - bytes.getOrDefault(it.getKey(), 0L);
    double most = now.entrySet().stream().mapToDouble(growth).max().orElse(0);
    if (!bytes.isEmpty() && most * TELLING_PART >= gained) {
      return new Footprint(now, best(now, growth));
    }
    List<Integer> still = new ArrayList<>(blamed);
    still.retainAll(now.keySet());
    return new Footprint(
        now,
        still.isEmpty()
            ? best(
                now,
                it -> (double) Math.min(it.getValue(), gained) / Math.max(it.getValue(), gained))
            : still);
  }

  /** The path that fits best, and the next if it fits a third as well. */
  private static List<Integer> best(
      Map<Integer, Long> paths, ToDoubleFunction<Map.Entry<Integer, Long>> fit) {
    double best = paths.entrySet().stream().mapToDouble(fit).max().orElse(0);
    return paths.entrySet().stream()
        .filter(it -> best > 0 && fit.applyAsDouble(it) >= best / 3)
        .sorted(Comparator.comparingDouble(fit).reversed())
        .limit(MOST_BLAMED)
        .map(Map.Entry::getKey)
        .collect(Collectors.toList());
  }
}
