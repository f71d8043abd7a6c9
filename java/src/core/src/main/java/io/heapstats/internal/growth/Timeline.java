package io.heapstats.internal.growth;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A bounded history that thins with age. It keeps its first entry and its last. */
public final class Timeline<T> {
  private final int capacity;
  private final List<Long> times = new ArrayList<>();
  private final List<T> entries = new ArrayList<>();

  public Timeline(int capacity) {
    this.capacity = capacity;
  }

  /** {@code millis} must never fall. Returns the entry that had to go for it, if any. */
  public @Nullable T add(long millis, T entry) {
    times.add(millis);
    entries.add(entry);
    return entries.size() > capacity ? thin() : null;
  }

  /**
   * Drops and returns the entry that leaves the smallest gap for its age. Null if only the ends are
   * left.
   */
  public @Nullable T thin() {
    int best = -1;
    double least = Double.MAX_VALUE;
    for (int i = 1; i < times.size() - 1; i++) {
      double age = times.get(times.size() - 1) - times.get(i - 1) + 1.0;
      double gap = (times.get(i + 1) - times.get(i - 1)) / age;
      if (gap < least) {
        least = gap;
        best = i;
      }
    }
    if (best < 0) {
      return null;
    }
    times.remove(best);
    return entries.remove(best);
  }

  public long[] times() {
    return times.stream().mapToLong(time -> time).toArray();
  }

  /** A copy, oldest first. */
  public List<T> entries() {
    return Collections.unmodifiableList(new ArrayList<>(entries));
  }
}
