package io.heapstats;

import io.heapstats.internal.NativeGraph;
import io.heapstats.internal.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds what keeps growing when an action is repeated.
 *
 * <p>Each interval has as many runs as all before it, so an array that doubles grows in each, and a
 * cache stops. A class that has grown in all of them gets a trial: one more interval between two
 * graphs, and then as much idle time. Only a path that grows in the one and rests in the other is a
 * leak, so neither other threads nor slow cleaners can fail the check.
 *
 * <p>The action is passed along and kept in no field, so that no trace goes through this class.
 */
final class GrowthCheck {
  static final int INTERVALS = 4;

  private static final int FIRST_RUNS = 20;
  private static final int SURE_STREAK = 6;
  private static final int MAX_INTERVALS = 12;
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);
  private static final long SETTLING = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long LEAST_IDLE = TimeUnit.MILLISECONDS.toNanos(200);
  private static final int SHOWN_HOLDERS = 3;

  private GrowthCheck() {}

  static void run(Runnable action, LeakOptions options) {
    Objects.requireNonNull(action, "action");
    long nanosPerRun = repeat(action, options.warmUp) / Math.max(1, options.warmUp);
    boolean isFixed = options.runs > 0;
    // An array that has grown through a long warm-up needs as long again.
    long affordable = PATIENCE / (16 * Math.max(1, nanosPerRun));
    long runs =
        isFixed
            ? Math.max(1, options.runs / 15)
            : Math.max(FIRST_RUNS, Math.min(options.warmUp, affordable));
    long left = options.runs;
    Trend trend = new Trend(sample(action, 0));
    for (int interval = 1; ; interval++) {
      runs = isFixed ? Math.min(runs, left - (INTERVALS - interval)) : runs;
      long start = System.nanoTime();
      trend = new Trend(trend, sample(action, runs), runs);
      left -= runs;

      int streak = trend.longestStreak();
      long room = (Runtime.getRuntime().maxMemory() - trend.totalBytes) / 2;
      if (streak > 0 && 4 * trend.totalGained > room) {
        long fitting = Math.max(1, Math.min(2 * runs, runs * room / trend.totalGained));
        trial(action, options, trend, isFixed ? Math.min(fitting, left) : fitting);
        return;
      }
      boolean isSlow = interval >= INTERVALS - 1 && 2 * (System.nanoTime() - start) > PATIENCE / 2;
      if (isFixed
          ? interval == INTERVALS - 1
          : streak >= SURE_STREAK || isSlow || interval == MAX_INTERVALS) {
        if (streak >= 2) {
          trial(action, options, trend, isFixed ? left : 2 * runs);
        }
        return;
      } else if (interval >= INTERVALS && streak < 2) {
        return;
      }
      runs *= 2;
    }
  }

  private static long repeat(Runnable action, long runs) {
    long start = System.nanoTime();
    for (long run = 0; run < runs; run++) {
      action.run();
    }
    return System.nanoTime() - start;
  }

  /** The last run comes after the collection: a weak map drops its dead entries only when used. */
  private static void repeatAndSettle(Runnable action, long runs) {
    repeat(action, runs - 1);
    Collector.collect();
    Collector.sleep(SETTLING);
    repeat(action, Math.min(runs, 1));
  }

  private static HeapSnapshot sample(Runnable action, long runs) {
    repeatAndSettle(action, runs);
    return HeapStats.snapshot();
  }

  private static void trial(Runnable action, LeakOptions options, Trend earlier, long runs) {
    int streak = Math.min(earlier.longestStreak(), INTERVALS - 1) + 1;
    try (GraphOrRefusal before = new GraphOrRefusal(options)) {
      long start = System.nanoTime();
      // In parts, or a weak map's table would grow with the distance between collections.
      for (int part = 0; part < INTERVALS; part++) {
        repeatAndSettle(action, (runs + part) / INTERVALS);
      }
      Trend trend = new Trend(earlier, HeapStats.snapshot(), runs);
      long[] classes = trend.growing(streak);
      if (classes.length == 0) {
        return;
      }
      String holders;
      try (GraphOrRefusal after = new GraphOrRefusal(options)) {
        Collector.sleep(Math.max(LEAST_IDLE, System.nanoTime() - start));
        try (GraphOrRefusal idle = new GraphOrRefusal(options)) {
          holders = holders(after.get().grown(before.get(), idle.get(), classes, runs));
        }
      } catch (HeapStatsException refusal) {
        holders = "There is no trace. " + refusal.getMessage();
      }
      if (!holders.isEmpty()) {
        String table = trend.table(streak, HeapStats.snapshot());
        Leaks.fail(
            Text.format(
                "The heap keeps growing. In the last %s:\n\n%s\n\n%s",
                Text.count(runs, "run"), table, holders));
      }
    } finally {
      NativeGraph.keep(action);
    }
  }

  /** The most telling path of each holder: the shortest that leads out of its collection. */
  private static String holders(List<LeakTrace> grown) {
    List<LeakTrace> traces = new ArrayList<>(grown);
    traces.removeIf(trace -> trace.path.hops.stream().anyMatch(GrowthCheck::isOurs));
    traces.sort(
        Comparator.comparing((LeakTrace trace) -> trace.path.endsInCollection())
            .thenComparing(trace -> !trace.path.end().isApplicationClass())
            .thenComparing(trace -> trace.steps().size()));
    Set<String> seen = new HashSet<>();
    return traces.stream()
        .filter(trace -> seen.add(trace.path.formUpToCollection()))
        .limit(SHOWN_HOLDERS)
        .map(LeakTrace::toString)
        .collect(Collectors.joining("\n\n"));
  }

  private static boolean isOurs(Hop hop) {
    return Stream.of(Trend.class, HeapGraph.class, GraphOrRefusal.class)
        .anyMatch(type -> type.getName().equals(hop.type));
  }

  /** A refusal matters only once something has grown. */
  private static final class GraphOrRefusal implements AutoCloseable {
    private @Nullable HeapGraph graph;
    private @Nullable String refusal;

    GraphOrRefusal(LeakOptions options) {
      try {
        graph = HeapGraph.of(null, options);
      } catch (HeapStatsException e) {
        refusal = e.getMessage();
      }
    }

    HeapGraph get() {
      if (graph == null) {
        throw new HeapStatsException(String.valueOf(refusal));
      }
      return graph;
    }

    @Override
    public void close() {
      if (graph != null) {
        graph.close();
      }
    }
  }
}
