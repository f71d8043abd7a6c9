package io.heapstats.internal.assertion;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Exclusions;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.NativeGraph;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds what keeps growing when an action is repeated.
 *
 * <p>Each interval has as many runs as all before it, so an array that doubles grows in each, and a
 * cache stops. A class that has grown in all of them gets a trial: one more interval between two
 * graphs, and then as much idle time. Only a path that grows in the one and rests in the other, in
 * two trials in a row, is a leak. So neither other threads, nor slow cleaners, nor late
 * initialization can fail the check. Where the heap is too large for graphs, profiles stand in.
 *
 * <p>The action is passed along and kept in no field, so that no trace goes through this class.
 */
public final class GrowthCheck {
  public static final int INTERVALS = 4;

  private static final int FIRST_RUNS = 20;
  private static final int SURE_STREAK = 5;
  private static final int MAX_INTERVALS = 12;
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);
  private static final long SETTLING = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long LEAST_IDLE = TimeUnit.MILLISECONDS.toNanos(200);

  private GrowthCheck() {}

  /**
   * Throws an {@code AssertionError} that names what grows and who holds it.
   *
   * @param warmUp the runs before the first measurement
   * @param mostRuns the runs after it, or 0 for as many as it takes
   */
  public static void run(Runnable action, Exclusions exclusions, int warmUp, int mostRuns) {
    Objects.requireNonNull(action, "action");
    long nanosPerRun = repeat(action, warmUp) / Math.max(1, warmUp);
    boolean isFixed = mostRuns > 0;
    // An array that has grown through a long warm-up needs as long again.
    long affordable = PATIENCE / (16 * Math.max(1, nanosPerRun));
    long runs =
        isFixed ? Math.max(1, mostRuns / 15) : Math.max(FIRST_RUNS, Math.min(warmUp, affordable));
    long left = mostRuns;
    Trend trend = new Trend(sample(action, 0));
    for (int interval = 1; ; interval++) {
      runs = isFixed ? Math.min(runs, left - (INTERVALS - interval)) : runs;
      long start = System.nanoTime();
      trend = new Trend(trend, sample(action, runs), runs);
      left -= runs;

      int streak = trend.longestStreak();
      if (streak > 0 && isCramped(trend)) {
        long fitting = Math.max(1, Math.min(2 * runs, runs * room(trend) / trend.totalGained));
        judge(action, exclusions, trend, isFixed ? Math.min(fitting, left) : fitting, 0);
        return;
      }
      boolean isSlow = interval >= INTERVALS - 2 && 2 * (System.nanoTime() - start) > PATIENCE / 4;
      if (isFixed && interval == INTERVALS - 2) {
        long first = Math.max(1, left / 3);
        judge(action, exclusions, trend, first, left - first);
        return;
      } else if (!isFixed && (streak >= SURE_STREAK || isSlow || interval == MAX_INTERVALS)) {
        judge(action, exclusions, trend, 2 * runs, 4 * runs);
        return;
      } else if (interval >= INTERVALS && streak < 2) {
        return;
      }
      runs *= 2;
    }
  }

  private static long room(Trend trend) {
    return (Runtime.getRuntime().maxMemory() - trend.totalBytes) / 2;
  }

  /** Whether two more intervals like the last might exhaust the heap. */
  private static boolean isCramped(Trend trend) {
    return 4 * trend.totalGained > room(trend);
  }

  private static long repeat(Runnable action, long runs) {
    long start = System.nanoTime();
    for (long run = 0; run < runs; run++) {
      action.run();
    }
    return System.nanoTime() - start;
  }

  /** The last run comes after the collection: a weak map drops its dead entries only when used. */
  private static Wish repeatAndSettle(Runnable action, long runs) {
    repeat(action, runs - 1);
    boolean isCollected = ForcedCollection.run();
    Patience.sleep(SETTLING);
    repeat(action, Math.min(runs, 1));
    return isCollected ? Wish.of(ScopeKind.LIVE, false) : Wish.of(ScopeKind.ALL, false);
  }

  private static SnapshotContent sample(Runnable action, long runs) {
    return SnapshotContent.take(repeatAndSettle(action, runs));
  }

  /** One trial must do where the heap has no room for a second. */
  private static void judge(
      Runnable action, Exclusions exclusions, Trend trend, long firstRuns, long secondRuns) {
    Verdict verdict =
        trend.longestStreak() == 0 ? null : trial(action, exclusions, trend, firstRuns);
    if (verdict != null && secondRuns > 0 && !isCramped(verdict.trend)) {
      Accused earlier = verdict.holders;
      verdict = trial(action, exclusions, verdict.trend, secondRuns);
      if (verdict != null) {
        verdict.holders.confirmWith(earlier);
      }
    }
    if (verdict != null && !verdict.holders.isEmpty()) {
      throw new AssertionError(verdict.toString());
    }
  }

  /** Null if nothing has grown. */
  private static @Nullable Verdict trial(
      Runnable action, Exclusions exclusions, Trend earlier, long runs) {
    int streak = Math.min(earlier.longestStreak(), INTERVALS - 1) + 1;
    try (GraphOrRefusal before = new GraphOrRefusal(exclusions, null);
        TrialProfiles profiles = new TrialProfiles()) {
      profiles.take();
      long start = System.nanoTime();
      // In parts, or a weak map's table would grow with the distance between collections.
      for (int part = 0; part < INTERVALS - 1; part++) {
        repeatAndSettle(action, (runs + part) / INTERVALS);
      }
      Wish scope = repeatAndSettle(action, (runs + INTERVALS - 1) / INTERVALS);
      Trend trend = new Trend(earlier, SnapshotContent.take(scope), runs);
      long[] classes = trend.growing(streak);
      if (classes.length == 0) {
        return null;
      }
      Accused holders;
      try (GraphOrRefusal after = new GraphOrRefusal(exclusions, before)) {
        profiles.take();
        Patience.sleep(Math.max(LEAST_IDLE, System.nanoTime() - start));
        try (GraphOrRefusal idle = new GraphOrRefusal(exclusions, after)) {
          if (idle.refusal != null) {
            profiles.take();
          }
          if (idle.refusal != null && profiles.isWhole()) {
            holders = profiles.grown(classes, runs, exclusions);
          } else {
            Graph last = idle.get();
            holders = Accused.of(after.get().grown(before.get(), last, classes, runs));
            if (holders.isEmpty() && after.get().blindSpots().isPresent()) {
              Trend rested = new Trend(SnapshotContent.take(scope));
              holders = unseen(classes, before.get(), after.get(), earlier, trend, rested);
            }
          }
        }
      } catch (Failure refusal) {
        holders = Accused.unknown(String.valueOf(refusal.getMessage()));
      }
      return holders.isEmpty()
          ? null
          : new Verdict(trend, runs, trend.table(streak, SnapshotContent.take(scope)), holders);
    } finally {
      NativeGraph.keep(action);
    }
  }

  /**
   * The complaint if one of {@code classes} has grown where the graphs cannot see, and has rested
   * in the idle time.
   */
  private static Accused unseen(
      long[] classes, Graph before, Graph after, Trend start, Trend end, Trend idle) {
    for (long type : classes) {
      long gained = end.bytesOf(type) - start.bytesOf(type);
      long seen =
          after.tally(Subjects.instancesOf(type)).bytes()
              - before.tally(Subjects.instancesOf(type)).bytes();
      if (seen < gained / 2 && idle.bytesOf(type) - end.bytesOf(type) < gained / 4) {
        return Accused.unknown(after.blindSpots().orElse(""));
      }
    }
    return new Accused();
  }

  /** What has grown in a trial. */
  private static final class Verdict {
    final Trend trend;
    final Accused holders;
    private final long runs;
    private final String table;

    Verdict(Trend trend, long runs, String table, Accused holders) {
      this.trend = trend;
      this.runs = runs;
      this.table = table;
      this.holders = holders;
    }

    @Override
    public String toString() {
      return Text.format(
          "The heap keeps growing. In the last %s:\n\n%s\n\n%s",
          Text.count(runs, "run"), table, holders);
    }
  }

  /**
   * A graph, or why there is none. That matters only once something has grown, so it is thrown only
   * then.
   */
  private static final class GraphOrRefusal implements AutoCloseable {
    private @Nullable Graph graph;
    private @Nullable Failure refusal;

    /** After an {@code earlier} graph of the trial has been refused, it does not try again. */
    GraphOrRefusal(Exclusions exclusions, @Nullable GraphOrRefusal earlier) {
      refusal = earlier == null ? null : earlier.refusal;
      try {
        graph = refusal == null ? Graph.of(null, exclusions) : null;
      } catch (Failure e) {
        refusal = e;
      }
    }

    Graph get() {
      if (graph == null) {
        throw Objects.requireNonNull(refusal);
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
