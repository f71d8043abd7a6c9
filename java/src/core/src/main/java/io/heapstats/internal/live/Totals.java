package io.heapstats.internal.live;

import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The few figures of a snapshot of live objects that a fleet's metrics have room for. */
public final class Totals {
  private static final int TOP_CLASSES = 10;
  private static final int MAX_NAME_LENGTH = 200;
  private static final int MAX_NAMES = 2048;
  private static final int CLASSES_AT_ONCE = 1024;

  /** If snapshots keep overtaking the reading, the earlier totals stand after so many tries. */
  private static final int READINGS = 3;

  private static Totals latest = new Totals(0, -1, -1, -1, Collections.emptyMap());

  public final long takenAtMillis;

  /** Each is -1 before the first snapshot. */
  public final long bytes;

  public final long instances;
  public final long loaders;

  /** Largest first. */
  public final Map<String, Long> topBytes;

  private Totals(long at, long bytes, long instances, long loaders, Map<String, Long> topBytes) {
    this.takenAtMillis = at;
    this.bytes = bytes;
    this.instances = instances;
    this.loaders = loaders;
    this.topBytes = topBytes;
  }

  /** It pauses and loads nothing, and decodes each snapshot once, a few classes at a time. */
  public static synchronized Totals latest() {
    boolean isStale = Core.isStarted() && Native.latestLiveMillis() != latest.takenAtMillis;
    for (int i = 0; isStale && i < READINGS; i++) {
      Totals read = read();
      isStale = read == null;
      latest = read == null ? latest : read;
    }
    return latest;
  }

  /** Null if a later snapshot has come in the midst of the reading. */
  private static @Nullable Totals read() {
    Map<String, Long> sums = new HashMap<>();
    long millis = Native.latestLiveMillis();
    for (int first = 0; ; first += CLASSES_AT_ONCE) {
      Digest part = Objects.requireNonNull(Digest.ofLatestLive(first, first + CLASSES_AT_ONCE));
      if (part.head.takenAtMillis() != millis) {
        return null;
      }
      add(sums, part.head.classes(), row -> row.type, row -> row.bytes);
      if (part.head.classes().size() < CLASSES_AT_ONCE) {
        return new Totals(
            millis,
            part.head.totalBytes(),
            part.head.totalInstances(),
            part.loaderCount(),
            top(sums, TOP_CLASSES));
      }
    }
  }

  /** Not a number before the first snapshot. */
  public double ageSeconds() {
    return bytes < 0 ? Double.NaN : (System.currentTimeMillis() - takenAtMillis) / 1e3;
  }

  /** The largest sums by a name that is the same in each JVM of a fleet. */
  static <T> Map<String, Long> top(
      List<T> rows, Function<T, HeapClass> info, ToLongFunction<T> figure) {
    Map<String, Long> sums = new HashMap<>();
    add(sums, rows, info, figure);
    return top(sums, TOP_CLASSES);
  }

  /**
   * {@code rows} have the largest first. Past so many names, only those that it has are added to.
   */
  private static <T> void add(
      Map<String, Long> sums, List<T> rows, Function<T, HeapClass> info, ToLongFunction<T> figure) {
    for (T row : rows) {
      String name = ClassNames.stable(info.apply(row).displayName());
      if (sums.size() < MAX_NAMES || sums.containsKey(name)) {
        sums.merge(name, figure.applyAsLong(row), Long::sum);
      }
    }
  }

  /** So many of the largest, by names that are fit for a label. */
  static Map<String, Long> top(Map<String, Long> sums, int count) {
    Map<String, Long> top = new LinkedHashMap<>();
    sums.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(count)
        .forEachOrdered(it -> top.merge(label(it.getKey()), it.getValue(), Long::sum));
    return Collections.unmodifiableMap(top);
  }

  private static String label(String name) {
    int[] points = name.codePoints().limit(MAX_NAME_LENGTH).toArray();
    return Text.printable(new String(points, 0, points.length));
  }
}
