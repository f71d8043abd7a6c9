package io.heapstats.internal.live;

import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.budget.PauseBudget;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.budget.PauseRate;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.Timeline;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.monitor.Monitor;
import io.heapstats.internal.monitor.RunningMonitors;
import io.heapstats.internal.profile.ProfileRoom;
import io.heapstats.internal.profile.ProfileShelf;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The pauses that people ask for from outside. They run one at a time, within the budget of the
 * running monitor or else of the system properties. Those who ask for the same share it.
 */
public final class OnDemand {
  /** Work beside the application stops nobody, but takes processor time. */
  private static final int CONCURRENT_DISCOUNT = 4;

  private static final int KEPT_PROFILES = 8;

  /** A pause up to this long is always announced, so that it can stand in for a cycle unasked. */
  private static final Duration BRIEF = Duration.ofMillis(100);

  private static @Nullable OnDemand instance;

  private final Map<Object, CompletableFuture<Object>> underWay = new ConcurrentHashMap<>();
  private final PauseBudget ownBudget;
  private final PauseRate snapshots;
  private final PauseRate references;
  private final PauseRate graphs;
  private final PauseRate profiles;

  /** Whether the last profile beside a cycle was given up, so that the next is to take a pause. */
  private volatile boolean wasGivenUp;

  private final ProfileShelf shelf = new ProfileShelf();
  private final Timeline<AskedProfile> askedProfiles = new Timeline<>(KEPT_PROFILES);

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
    profiles = PauseRate.ofGraphs(core);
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

  /** The longest that the next profile will pause for, as far as that can be told. */
  public Duration expectedProfilePause() {
    Duration whole = pauseOfWholeProfile();
    return profilesBesideCycle() && whole.compareTo(BRIEF) > 0 ? BRIEF : whole;
  }

  private boolean profilesBesideCycle() {
    return !wasGivenUp && !Core.start().whyNotConcurrentProfile().isPresent();
  }

  /** The monitor's latest profile tells it, unless one has been asked for since. */
  private Duration pauseOfWholeProfile() {
    RunningMonitors.current()
        .map(monitor -> monitor.profiles().entries())
        .flatMap(all -> all.stream().reduce((earlier, later) -> later))
        .filter(it -> !it.isConcurrent)
        .filter(
            it ->
                askedProfiles().stream().allMatch(asked -> asked.takenAtMillis < it.takenAtMillis))
        .ifPresent(it -> profiles.learn(it.pauseNanos, it.totalBytes, System.nanoTime()));
    return profiles.announced(liveBytes());
  }

  /** What is in use, unless a recent snapshot knows better. */
  private static long liveBytes() {
    long used = HeapRoom.used();
    Totals totals = Totals.latest();
    return totals.ageSeconds() < 600 ? Math.min(used, totals.bytes) : used;
  }

  public SnapshotContent snapshot(ScopeKind scope, boolean withReferences) {
    return share(
        Arrays.asList(scope, withReferences),
        SnapshotContent.class,
        () -> {
          Digest last = Digest.ofLatestLive(0, 0);
          HeapRoom.require(last == null ? 0 : last.bytesToDecode());
          SnapshotContent snapshot =
              spend(
                  () -> SnapshotContent.take(Wish.of(scope, withReferences)),
                  SnapshotContent::pauseNanos);
          if (scope == ScopeKind.LIVE) {
            (withReferences ? references : snapshots)
                .learn(snapshot.pauseNanos(), snapshot.totalBytes(), System.nanoTime());
          }
          return snapshot;
        });
  }

  /** Takes a profile, unless the heap has no room to read it, and keeps it. */
  public AskedProfile profile() {
    return share(
        AskedProfile.class,
        AskedProfile.class,
        () -> {
          HeapRoom.require(ProfileRoom.toCompare(1, AskedProfile.PATHS));
          AskedProfile profile = spend(this::takeProfile, it -> it.pauseNanos);
          long now = System.nanoTime();
          synchronized (askedProfiles) {
            Optional.ofNullable(askedProfiles.add(TimeUnit.NANOSECONDS.toMillis(now), profile))
                .ifPresent(AskedProfile::drop);
          }
          return profile;
        });
  }

  private AskedProfile takeProfile() {
    if (profilesBesideCycle()) {
      try {
        return new AskedProfile(shelf, Wish.MARKED);
      } catch (Failure e) {
        // Nobody has been told of a long pause. The next request will be.
        if (pauseOfWholeProfile().compareTo(BRIEF) > 0) {
          wasGivenUp = true;
          throw e;
        }
      }
    }
    wasGivenUp = false;
    AskedProfile profile = new AskedProfile(shelf, Wish.DEFAULT);
    profiles.learn(profile.pauseNanos, profile.totalBytes, System.nanoTime());
    return profile;
  }

  /** Oldest first, and thinner with age. It does not wait for a pause that is under way. */
  public List<AskedProfile> askedProfiles() {
    synchronized (askedProfiles) {
      return askedProfiles.entries();
    }
  }

  /**
   * Gives {@code keep} a new graph that has compared its arrays, to close when it likes. Before the
   * pause it runs {@code makeRoom}, unless the budget allows none.
   *
   * @param key equal for those who can share the graph
   */
  void explore(Object key, Runnable makeRoom, Consumer<Graph> keep) {
    Supplier<Graph> take =
        () -> {
          makeRoom.run();
          return Graph.take(Depth.HASHES);
        };
    share(
        key,
        Object.class,
        () -> {
          Graph graph = spend(take, Graph::pauseNanos);
          graphs.learn(graph.pauseNanos(), graph.totalBytes(), System.nanoTime());
          try {
            keep.accept(graph);
          } catch (RuntimeException | Error e) {
            graph.close();
            throw e;
          }
          return key;
        });
  }

  /**
   * Asks a new graph, which is freed at once: it is too large to wait for further questions.
   *
   * @param key equal for like questions
   */
  public void ask(Object key, Consumer<Graph> question) {
    share(
        key,
        Object.class,
        () -> {
          try (Graph graph = spend(() -> Graph.take(Wish.DEFAULT), Graph::pauseNanos)) {
            graphs.learn(graph.pauseNanos(), graph.totalBytes(), System.nanoTime());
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

  private <T> T spend(Supplier<T> work, ToLongFunction<T> pauseNanos) {
    PauseBudget budget = RunningMonitors.current().map(Monitor::budget).orElse(ownBudget);
    long start = System.nanoTime();
    if (!budget.allows(0, Need.ASKED, start)) {
      throw new OverBudget(1 + TimeUnit.NANOSECONDS.toSeconds(budget.waitFor(Need.ASKED, start)));
    }
    try {
      T result = work.get();
      long end = System.nanoTime();
      budget.spend(
          Math.max(pauseNanos.applyAsLong(result), (end - start) / CONCURRENT_DISCOUNT), end);
      return result;
    } catch (Failure e) {
      budget.spend(Math.min(budget.longest(), System.nanoTime() - start), System.nanoTime());
      throw e;
    }
  }
}
