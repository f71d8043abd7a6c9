package io.heapstats.internal.growth;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The bytes of the largest classes or loaders over time, by id. */
public final class Ledger {
  /** Less is noise, such as the library's own. */
  public static final long LEAST_GAIN = 256 << 10;

  private final Timeline<Page> pages;
  private final Deque<Page> spare = new ArrayDeque<>();
  private final int rows;

  /** It keeps the {@code rows} largest of each of {@code capacity} moments. */
  public Ledger(int capacity, int rows) {
    this.pages = new Timeline<>(capacity);
    this.rows = rows;
  }

  private static final class Page {
    /** In order, up to {@code length}. */
    final long[] ids;

    final long[] bytes;
    int length;

    /** The most that any other had, so that a gain is never overstated. */
    long others;

    boolean isLowered;

    Page(int rows) {
      ids = new long[rows];
      bytes = new long[rows];
    }

    long of(long id) {
      int at = Arrays.binarySearch(ids, 0, length, id);
      return at < 0 ? others : bytes[at];
    }
  }

  /** One that takes all its memory at once, so that on a watched heap it never shows as growth. */
  public static Ledger ofFixedSize(int capacity, int rows) {
    Ledger ledger = new Ledger(capacity, rows);
    for (int i = 0; i <= capacity; i++) {
      ledger.spare.push(new Page(rows));
    }
    return ledger;
  }

  /** {@code all} has the most bytes first. */
  public <T> void add(long millis, List<T> all, ToLongFunction<T> id, ToLongFunction<T> bytes) {
    Page page = spare.isEmpty() ? new Page(rows) : spare.pop();
    fill(page, all, id, bytes);
    Page dropped = pages.add(millis, page);
    if (dropped != null) {
      spare.push(dropped);
    }
  }

  private <T> void fill(Page page, List<T> all, ToLongFunction<T> id, ToLongFunction<T> bytes) {
    List<T> largest = new ArrayList<>(all.subList(0, Math.min(rows, all.size())));
    largest.sort(Comparator.comparingLong(id));
    page.length = largest.size();
    for (int i = 0; i < page.length; i++) {
      page.ids[i] = id.applyAsLong(largest.get(i));
      page.bytes[i] = bytes.applyAsLong(largest.get(i));
    }
    page.others = all.size() > rows ? bytes.applyAsLong(all.get(rows)) : 0;
    page.isLowered = false;
  }

  /**
   * The values that were added since the last call have counted too much. From now on none of them
   * is above its value in {@code all}, which is as for {@link #add}.
   */
  public <T> void lowerTo(List<T> all, ToLongFunction<T> id, ToLongFunction<T> bytes) {
    Page most = new Page(rows);
    fill(most, all, id, bytes);
    for (Page page : pages.entries()) {
      for (int i = 0; i < page.length && !page.isLowered; i++) {
        page.bytes[i] = Math.min(page.bytes[i], most.of(page.ids[i]));
      }
      page.isLowered = true;
    }
  }

  /** What keeps growing, most gained first. With 3 or 4 moments, only if {@code evenInFew}. */
  public Map<Long, Rise> rises(long leastGain, boolean evenInFew) {
    long[] times = pages.times();
    boolean isFew = times.length < Rise.LEAST_VALUES;
    if (isFew && (!evenInFew || times.length < 3)) {
      return new LinkedHashMap<>();
    }
    return rises(
        values -> isFew ? Rise.inFew(times, values, leastGain) : Rise.in(times, values, leastGain));
  }

  /** What has grown until the heap was full, most gained first. See {@link Rise#untilFull}. */
  public Map<Long, Rise> risesUntilFull(int full, long leastGain) {
    long[] times = pages.times();
    return rises(values -> Rise.untilFull(times, values, full, leastGain));
  }

  private Map<Long, Rise> rises(Function<long[], @Nullable Rise> test) {
    List<Page> all = pages.entries();
    Map<Long, Rise> found = new LinkedHashMap<>();
    Page last = all.get(all.size() - 1);
    for (long id : Arrays.copyOf(last.ids, last.length)) {
      long[] values = all.stream().mapToLong(page -> page.of(id)).toArray();
      Rise rise = test.apply(values);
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
}
