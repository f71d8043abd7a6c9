package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.PauseRate;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** All that a monitor does that stops the application, within its budget. */
final class MonitorPauses {
  /** A concurrent cycle stops nobody, but takes processor time. */
  private static final int CYCLE_DISCOUNT = 4;

  private static final int PRESSING_DISCOUNT = 10;

  final PauseBudget budget;

  private final Core core = Core.start();
  private final long longest;
  private final boolean requests;
  private final PauseRate walks = PauseRate.ofSnapshots(core);
  private final PauseRate graphs = PauseRate.ofGraphs(core);

  /** What the next pause is expected to go through. */
  private long liveBytes;

  private @Nullable HeapGraph graph;
  private boolean hasWarned;

  MonitorPauses(MonitorSettings settings, long liveBytes) {
    this.liveBytes = liveBytes;
    longest = settings.pauseLimitNanos;
    budget = new PauseBudget(settings.pauseBudget, longest, System.nanoTime());
    requests =
        settings.requestSnapshots != null
            ? settings.requestSnapshots
            : !Collector.clearsSoftReferences();
  }

  /** Null if the budget does not allow it, or it fails. */
  private <T> @Nullable T spend(
      long expected, Need need, Supplier<T> work, ToLongFunction<T> cost, LongConsumer onFailure) {
    long start = System.nanoTime();
    if (!budget.allows(expected, need, start)) {
      return null;
    }
    try {
      T result = work.get();
      budget.spend(cost.applyAsLong(result), System.nanoTime());
      return result;
    } catch (HeapStatsException e) {
      long nanos = Math.min(longest, System.nanoTime() - start);
      budget.spend(nanos, System.nanoTime());
      onFailure.accept(nanos);
      NativeMonitor.log(false, "The monitor goes without a snapshot or graph. " + e.getMessage());
      return null;
    }
  }

  private <T> @Nullable T walk(
      PauseRate rate, Need need, Supplier<T> work, Function<T, Duration> pause) {
    return spend(
        rate.expected(liveBytes),
        need,
        work,
        result -> rate.learn(pause.apply(result).toNanos(), liveBytes),
        nanos -> rate.learnFromFailure(nanos, liveBytes));
  }

  /** Whether it asks for snapshots, or only takes those that collections give. */
  boolean requests() {
    return requests;
  }

  /** Each snapshot comes here, whoever asked for it. */
  void observe(HeapSnapshot snapshot, boolean wasRequested) {
    liveBytes = snapshot.totalBytes();
    budget.spend(wasRequested ? 0 : snapshot.pause().toNanos(), System.nanoTime());
  }

  /** The way that stops the application least. Null if the budget does not allow it. */
  @Nullable HeapSnapshot snapshot(boolean references, Need need) {
    if (!requests) {
      return null;
    } else if (!Native.collector().matches("Parallel|Serial") && !core.whyNotHooks().isPresent()) {
      SnapshotOptions marked = SnapshotOptions.marked();
      int discount = need == Need.ROUTINE ? CYCLE_DISCOUNT : PRESSING_DISCOUNT;
      long start = System.nanoTime();
      return spend(
          0,
          need,
          () -> HeapStats.snapshot(references ? marked.withReferences() : marked),
          it -> it.pause().toNanos() + (System.nanoTime() - start) / discount,
          nanos -> {});
    }
    if (walks.expected(liveBytes) > longest && !hasWarned) {
      hasWarned = true;
      NativeMonitor.log(
          true,
          Text.format(
              "The monitor asks for no snapshots, as each would pause for about %s. Raise"
                  + " heapstats.pause.limit to allow that.",
              Text.millis(Duration.ofNanos(walks.expected(liveBytes)))));
    }
    return walk(
        walks,
        need,
        () ->
            new HeapSnapshot(
                Native.snapshot(0, references, Core.within(core.request(null), longest))),
        HeapSnapshot::pause);
  }

  /** One that all share until {@link #release}. Null if the budget does not allow it. */
  @Nullable HeapGraph graph(Need need) {
    if (graph == null) {
      graph =
          walk(
              graphs,
              need,
              () -> new HeapGraph(0, Core.within(core.graphRequest(), longest)),
              HeapGraph::pause);
    }
    return graph;
  }

  void release() {
    if (graph != null) {
      graph.close();
    }
    graph = null;
  }
}
