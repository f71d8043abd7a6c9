package io.heapstats.internal.live;

import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.Scope;
import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import io.heapstats.internal.Text;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/** The few figures of a snapshot of live objects that a fleet's metrics have room for. */
public final class Totals {
  private static final int TOP_CLASSES = 10;
  private static final int MAX_NAME_LENGTH = 200;

  private static Totals latest = new Totals(0, -1, -1, -1, Collections.emptyMap());
  private static long seenMillis;

  private final long takenAtMillis;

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

  /** It pauses and loads nothing, and decodes each snapshot once. */
  public static synchronized Totals latest() {
    long millis = Core.isStarted() ? Native.latestMillis() : 0;
    if (millis != seenMillis) {
      latest =
          HeapStats.latest().filter(it -> it.scope() != Scope.ALL).map(Totals::of).orElse(latest);
      seenMillis = millis;
    }
    return latest;
  }

  private static Totals of(HeapSnapshot snapshot) {
    return new Totals(
        snapshot.takenAt().toEpochMilli(),
        snapshot.totalBytes(),
        snapshot.totalInstances(),
        snapshot.loaders().size(),
        top(snapshot.classes(), ClassStats::info, ClassStats::bytes));
  }

  /** Not a number before the first snapshot. */
  public double ageSeconds() {
    return bytes < 0 ? Double.NaN : (System.currentTimeMillis() - takenAtMillis) / 1e3;
  }

  /** The largest sums by a name that is the same in each JVM of a fleet. */
  static <T> Map<String, Long> top(
      List<T> rows, Function<T, ClassInfo> info, ToLongFunction<T> figure) {
    Map<String, Long> sums = new HashMap<>();
    for (T row : rows) {
      String name = ClassNames.stable(info.apply(row).displayName());
      sums.merge(name, figure.applyAsLong(row), Long::sum);
    }
    Map<String, Long> top = new LinkedHashMap<>();
    sums.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(TOP_CLASSES)
        .forEachOrdered(it -> top.merge(label(it.getKey()), it.getValue(), Long::sum));
    return Collections.unmodifiableMap(top);
  }

  private static String label(String name) {
    int[] points = name.codePoints().limit(MAX_NAME_LENGTH).toArray();
    return Text.printable(new String(points, 0, points.length));
  }
}
