package io.heapstats.internal.monitor;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** The bytes of the largest classes or loaders over time, by id. */
public final class Ledger {
  /** Less is noise, such as the library's own. */
  public static final long LEAST_GAIN = 256 << 10;

  private final Timeline<Page> pages;
  private final int rows;

  /** It keeps the {@code rows} largest of each of {@code capacity} moments. */
  public Ledger(int capacity, int rows) {
    this.pages = new Timeline<>(capacity);
    this.rows = rows;
  }

  private static final class Page {
    /** In order. */
    final long[] ids;

    final long[] bytes;

    /** The most that any other had, so that a gain is never overstated. */
    final long others;

    Page(SortedMap<Long, Long> largest, long others) {
      this.ids = largest.keySet().stream().mapToLong(id -> id).toArray();
      this.bytes = largest.values().stream().mapToLong(size -> size).toArray();
      this.others = others;
    }

    long of(long id) {
      int at = Arrays.binarySearch(ids, id);
      return at < 0 ? others : bytes[at];
    }
  }

  /** {@code all} has the most bytes first. */
  public <T> void add(long millis, List<T> all, ToLongFunction<T> id, ToLongFunction<T> bytes) {
    TreeMap<Long, Long> largest = new TreeMap<>();
    all.stream().limit(rows).forEach(it -> largest.put(id.applyAsLong(it), bytes.applyAsLong(it)));
    pages.add(millis, new Page(largest, all.size() > rows ? bytes.applyAsLong(all.get(rows)) : 0));
  }

  /** What keeps growing, most gained first. With 3 or 4 moments, only if {@code evenInFew}. */
  public Map<Long, Rise> rises(long leastGain, boolean evenInFew) {
    long[] times = pages.times();
    List<Page> all = pages.entries();
    boolean isFew = times.length < Rise.LEAST_VALUES;
    Map<Long, Rise> found = new LinkedHashMap<>();
    if (isFew && (!evenInFew || times.length < 3)) {
      return found;
    }
    for (long id : all.get(times.length - 1).ids) {
      long[] values = all.stream().mapToLong(page -> page.of(id)).toArray();
      Rise rise = isFew ? Rise.inFew(times, values, leastGain) : Rise.in(times, values, leastGain);
      if (rise != null) {
        found.put(id, rise);
      }
    }
    Map<Long, Rise> sorted = new LinkedHashMap<>();
    found.entrySet().stream()
        .sorted((a, b) -> Long.compare(b.getValue().gained, a.getValue().gained))
        .forEachOrdered(entry -> sorted.put(entry.getKey(), entry.getValue()));
    return sorted;
  }

  /** What its {@code long[]}s take on the heap. */
  public long footprint() {
    return pages.entries().stream().mapToLong(page -> 32 + 16L * page.ids.length).sum();
  }
}
