package io.heapstats.internal.live;

import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Scope;
import io.heapstats.SnapshotOptions;
import io.heapstats.internal.Core;
import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.HeapRoom;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.PauseRate;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pauses that people ask for from outside. They run one at a time, within the budget of the
 * running monitor or else of the system properties. Those who ask for the same share it.
 */
public final class OnDemand {
  /** Work beside the application stops nobody, but takes processor time. */
  private static final int CONCURRENT_DISCOUNT = 4;

  private static @Nullable OnDemand instance;

  private final Map<Object, CompletableFuture<Object>> underWay = new ConcurrentHashMap<>();
  private final PauseBudget ownBudget;
  private final PauseRate snapshots;
  private final PauseRate references;
  private final PauseRate graphs;

  /** The budget is spent for now. */
  public static final class OverBudget extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final long retrySeconds;

    private OverBudget(long retrySeconds) {
      super(
          Text.format(
              "The pause budget is spent. Try again in %s, or raise heapstats.pause.budget.",
              Text.time(1000 * retrySeconds)));
      this.retrySeconds = retrySeconds;
    }
  }

  private OnDemand() {
    MonitorSettings settings = new MonitorSettings(System::getProperty);
    long now = System.nanoTime();
    ownBudget = new PauseBudget(settings.pauseBudget, settings.pauseLimitNanos, now);
    Core core = Core.start();
    // Its class cannot be initialized once the heap is full.
    HeapRoom.fits(0);
    snapshots = core.countsLiveByHook() ? new PauseRate(0, 0, now) : PauseRate.ofSnapshots(core);
    references = new PauseRate(2.0 * snapshots.expected(1000) / 1000, 0, now);
    graphs = PauseRate.ofGraphs(core);
  }

  /** The first call runs the engines' self-checks, which pause for a moment. */
  public static synchronized OnDemand get() {
    if (instance == null) {
      instance = new OnDemand();
    }
    return instance;
  }

  /** Of a live snapshot. */
  public Duration expectedPause(boolean withReferences) {
    return (withReferences ? references : snapshots).announced(liveBytes());
  }

  public Duration expectedGraphPause() {
    return graphs.announced(liveBytes());
  }

  /** What is in use, unless a recent snapshot knows better. */
  private static long liveBytes() {
    long used = HeapRoom.used();
    Totals totals = Totals.latest();
    return totals.ageSeconds() < 600 ? Math.min(used, totals.bytes) : used;
  }

  public HeapSnapshot snapshot(Scope scope, boolean withReferences) {
    SnapshotOptions options =
        scope == Scope.LIVE
            ? SnapshotOptions.live()
            : scope == Scope.ALL ? SnapshotOptions.all() : SnapshotOptions.marked();
    return share(
        Arrays.asList(scope, withReferences),
        HeapSnapshot.class,
        () -> {
          Digest last = Digest.ofLatestLive(0, 0);
          HeapRoom.require(last == null ? 0 : last.bytesToDecode());
          HeapSnapshot snapshot =
              spend(
                  () -> HeapStats.snapshot(withReferences ? options.withReferences() : options),
                  HeapSnapshot::pause);
          if (scope == Scope.LIVE) {
            (withReferences ? references : snapshots)
                .learn(snapshot.pause().toNanos(), snapshot.totalBytes(), System.nanoTime());
          }
          return snapshot;
        });
  }

  /**
   * Asks a new graph, which is freed at once: it is too large to wait for further questions.
   *
   * @param key equal for like questions
   */
  public void ask(Object key, Consumer<HeapGraph> question) {
    share(
        key,
        Object.class,
        () -> {
          try (HeapGraph graph = spend(HeapStats::graph, HeapGraph::pause)) {
            graphs.learn(graph.pause().toNanos(), graph.totalBytes(), System.nanoTime());
            question.accept(graph);
            return key;
          }
        });
  }

  private <T> T share(Object key, Class<T> type, Supplier<T> work) {
    CompletableFuture<Object> mine = new CompletableFuture<>();
    CompletableFuture<Object> earlier = underWay.putIfAbsent(key, mine);
    if (earlier != null) {
      try {
        return type.cast(earlier.join());
      } catch (CompletionException e) {
        throw e.getCause() instanceof RuntimeException ? (RuntimeException) e.getCause() : e;
      }
    }
    try {
      synchronized (this) {
        T result = work.get();
        mine.complete(result);
        return result;
      }
    } catch (RuntimeException | Error e) {
      mine.completeExceptionally(e);
      throw e;
    } finally {
      underWay.remove(key);
    }
  }

  private <T> T spend(Supplier<T> work, Function<T, Duration> pause) {
    PauseBudget budget = Running.current().map(it -> it.budget).orElse(ownBudget);
    long start = System.nanoTime();
    if (!budget.allows(0, Need.ASKED, start)) {
      throw new OverBudget(1 + TimeUnit.NANOSECONDS.toSeconds(budget.waitFor(Need.ASKED, start)));
    }
    try {
      T result = work.get();
      long end = System.nanoTime();
      budget.spend(
          Math.max(pause.apply(result).toNanos(), (end - start) / CONCURRENT_DISCOUNT), end);
      return result;
    } catch (HeapStatsException e) {
      budget.spend(Math.min(budget.longest(), System.nanoTime() - start), System.nanoTime());
      throw e;
    }
  }
}
