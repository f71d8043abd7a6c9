package io.heapstats.internal.monitor;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A bounded history that thins with age. It keeps its first entry and its last. */
public final class Timeline<T> {
  private final int capacity;
  private final List<Long> times = new ArrayList<>();
  private final List<T> entries = new ArrayList<>();

  public Timeline(int capacity) {
    this.capacity = capacity;
  }

  /** {@code millis} must never fall. */
  public void add(long millis, T entry) {
    times.add(millis);
    entries.add(entry);
    if (entries.size() > capacity) {
      thin();
    }
  }

  /** Drops the entry that leaves the smallest gap for its age. False if only the ends are left. */
  public boolean thin() {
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
    if (best > 0) {
      times.remove(best);
      entries.remove(best);
    }
    return best > 0;
  }

  public long[] times() {
    return times.stream().mapToLong(time -> time).toArray();
  }

  /** A copy, oldest first. */
  public List<T> entries() {
    return Collections.unmodifiableList(new ArrayList<>(entries));
  }
}
