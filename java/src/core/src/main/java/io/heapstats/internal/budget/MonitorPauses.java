package io.heapstats.internal.budget;

import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.history.History;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeHistory;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.function.LongUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** All that a monitor does that stops the application, within its budget. */
public final class MonitorPauses {
  /**
   * A concurrent cycle stops nobody but takes processor time, so one part in so many of its length
   * counts.
   */
  private static final int CYCLE_DISCOUNT = 4;

  /** Likewise while something grows, when more cycles are worth their cost. */
  private static final int PRESSING_DISCOUNT = 10;

  /** If more than one part in so many of a profile has no path, the next is taken in a pause. */
  private static final int PATCHY_PART = 20;

  public final PauseBudget budget;

  /** Each snapshot that it returns has been offered to this. */
  public final History history = new History();

  /** Each profile that it takes is kept in this. */
  public final ProfileHistory profiles = new ProfileHistory();

  private final Core core = Core.start();
  private final Runnable awaitRoom;
  private final long longest;
  private final boolean requests;

  private final PauseRate walks = PauseRate.ofSnapshots(core);
  private final PauseRate graphs = PauseRate.ofGraphs(core);
  private final PauseRate profileRate = PauseRate.ofGraphs(core);
  private final PauseRate traces = PauseRate.direct();

  private final CycleFeed feed;

  /** The size of the heap that the next pause is expected to go through. */
  private long liveBytes;

  private @Nullable Graph graph;
  private boolean hasGraphFailed;
  private boolean wasPatchy;
  private boolean isHurried;

  /** When the last look at the heap began, as if it had not had to wait for room. */
  private long began;

  /** Why the last result that was null is so. */
  private Obstacle obstacle = Obstacle.NOT_REQUESTED;

  private String reason = "";

  /** {@code awaitRoom} returns once the Java heap has room, and allocates nothing until then. */
  public MonitorPauses(MonitorSettings settings, long liveBytes, Runnable awaitRoom) {
    this.awaitRoom = awaitRoom;
    this.liveBytes = liveBytes;
    longest = settings.pauseLimitNanos;
    budget = new PauseBudget(settings.pauseBudget, longest, System.nanoTime());
    feed = new CycleFeed(settings.pauseBudget);
    requests = settings.requestSnapshots;
  }

  /** Has collections give snapshots or not, as their budget allows now. Call it often. */
  public void adjustFeed() {
    if (!feed.isAffordable()) {
      closeFeed();
    } else if (!feed.isOpen()) {
      feed.open();
      settle(true);
    }
  }

  private void closeFeed() {
    settle(false);
    feed.close();
  }

  /** The monitor is being closed, and must not wait for a cycle any more. */
  public void hurry() {
    isHurried = true;
  }

  /** The monitor has taken this snapshot from a collection that it has not asked for. */
  public void chargeFeed(Digest snapshot) {
    feed.charge(snapshot);
  }

  /**
   * Charges what counts have added to full collections, and says how much more they may add. It
   * allocates nothing.
   */
  public void settle(boolean wantsCounts) {
    if (feed.isOpen()) {
      budget.spend(feed.allowPauses(0), System.nanoTime());
      long left = wantsCounts ? budget.left(Need.PRESSING, System.nanoTime()) : 0;
      budget.spend(feed.allowPauses(left), System.nanoTime());
    }
  }

  /** Whether a collection has offered a snapshot to the history within that time. */
  public boolean await(long millis) {
    return feed.await(history, millis);
  }

  /** The heap may have filled by the time that the snapshot is there. */
  private Digest take(Wish wish) {
    history.take(wish);
    awaitRoom();
    return history.digest();
  }

  private void awaitRoom() {
    long start = System.nanoTime();
    awaitRoom.run();
    began += System.nanoTime() - start;
  }

  /** How long the last look at the heap has taken until now. A wait for room is no part of that. */
  public Duration spent() {
    return Duration.ofNanos(System.nanoTime() - began);
  }

  public Obstacle obstacle() {
    return obstacle;
  }

  public String reason() {
    return reason;
  }

  private void refuse(Obstacle why, String text) {
    obstacle = why;
    reason = text;
  }

  /** Null if the budget does not allow it, or it fails. */
  private <T> @Nullable T spend(
      long expected,
      Need need,
      Supplier<T> work,
      ToLongFunction<T> cost,
      LongUnaryOperator costOfFailure) {
    settle(true);
    began = System.nanoTime();
    if (!budget.allows(expected, need, began)) {
      refuse(Obstacle.PAUSE_BUDGET, "its pause budget is spent. Raise heapstats.pause.budget.");
      return null;
    }
    try {
      T result = work.get();
      budget.spend(cost.applyAsLong(result), System.nanoTime());
      return result;
    } catch (Failure e) {
      long charge = Math.min(longest, costOfFailure.applyAsLong(spent().toNanos()));
      budget.spend(charge, System.nanoTime());
      NativeMonitor.log(false, "The monitor goes without a look at the heap. " + e.getMessage());
      refuse(Obstacle.FAILURE, "its last snapshot has failed. " + e.getMessage());
      return null;
    }
  }

  private <T> @Nullable T walk(
      PauseRate rate,
      Need need,
      Supplier<T> work,
      ToLongFunction<T> nanos,
      ToLongFunction<T> bytes) {
    long size = Math.min(liveBytes, HeapRoom.used());
    long hoped = rate.hopedFor(size, longest, System.nanoTime());
    if (hoped > longest) {
      refuse(
          Obstacle.PAUSE_LIMIT,
          Text.format(
              "a snapshot would pause for about %s. Raise heapstats.pause.limit to allow that.",
              Text.millis(Duration.ofNanos(rate.expected(size)))));
      return null;
    }
    return spend(
        hoped,
        need,
        work,
        it -> rate.learn(nanos.applyAsLong(it), bytes.applyAsLong(it), System.nanoTime()),
        spent -> {
          rate.learnFromFailure(Math.min(longest, spent), size, System.nanoTime());
          return spent;
        });
  }

  private <T> @Nullable T besideCycle(Need need, Supplier<T> work, ToLongFunction<T> pauseNanos) {
    int discount = need == Need.ROUTINE ? CYCLE_DISCOUNT : PRESSING_DISCOUNT;
    return spend(
        0,
        need,
        work,
        // Without the cap, a large heap would get a look only every few minutes.
        it -> pauseNanos.applyAsLong(it) + Math.min(longest, spent().toNanos() / discount),
        spent -> spent / discount);
  }

  private @Nullable Digest count(PauseRate rate, Need need, Supplier<Digest> work) {
    return walk(
        rate, need, work, it -> it.head.pauseNanos(), it -> it.head.totalBytes() + it.softBytes());
  }

  /** Learns the size of the heap. Each snapshot comes here, whoever asked for it. */
  public void observe(Digest snapshot) {
    liveBytes = snapshot.head.totalBytes();
  }

  /**
   * Takes a snapshot in the way that stops the application least. Null if the budget does not allow
   * it.
   */
  public @Nullable Digest snapshot(boolean references, Need need) {
    if (!requests) {
      refuse(
          Obstacle.NOT_REQUESTED,
          "no collection has given it a snapshot, and heapstats.request.snapshots is false.");
      return null;
    } else if (core.hasConcurrentCycles() && !core.whyNotHooks().isPresent()) {
      return besideCycle(
          need, () -> take(Wish.of(ScopeKind.MARKED, references)), it -> it.head.pauseNanos());
    }
    return count(walks, need, () -> take(Wish.of(ScopeKind.LIVE, references).within(longest)));
  }

  /** As {@link #snapshot}, with all its classes. Null too if the Java heap has no room for that. */
  public @Nullable SnapshotContent wholeSnapshot(boolean references, Need need) {
    Digest digest = snapshot(references, need);
    return digest != null && HeapRoom.fits(digest.bytesToDecode()) ? history.offered() : null;
  }

  /** Takes a profile and keeps it. False if the budget does not allow it, or it fails. */
  public boolean profile(Need need) {
    if (!requests || isHurried || core.whyNotConcurrentProfile().isPresent()) {
      return profileInPause(need);
    }
    // A cycle that is held frees its memory later, which a crowded heap is better spared.
    if (wasPatchy || HeapRoom.isCrowdedWith(liveBytes)) {
      return profileInPause(need) || profileBesideCycle(need);
    }
    return profileBesideCycle(need) || (obstacle == Obstacle.FAILURE && profileInPause(need));
  }

  private boolean profileInPause(Need need) {
    wasPatchy = false;
    Supplier<ProfileHistory.Entry> work =
        () -> profiles.take(Wish.DEFAULT.within(longest), this::awaitRoom);
    return walk(profileRate, need, work, it -> it.pauseNanos, it -> it.totalBytes) != null;
  }

  private boolean profileBesideCycle(Need need) {
    // Or the profile's own cycle would give a snapshot, which could call for the next profile.
    closeFeed();
    ProfileHistory.Entry taken =
        besideCycle(need, () -> profiles.take(Wish.MARKED, this::awaitRoom), it -> it.pauseNanos);
    wasPatchy = taken != null && taken.isPatchy(PATCHY_PART);
    return taken != null;
  }

  /**
   * What would stay if every soft reference were cleared. Null if the budget does not allow a look.
   */
  public @Nullable Digest stronglyHeld(Need need) {
    if (core.whyNotDirectGraph().isPresent()) {
      Graph shared = graph(need);
      return shared == null ? null : new Digest(NativeHistory.stronglyHeldIn(shared.id()));
    }
    long[] request = core.request(Wish.DEFAULT.within(longest));
    return count(traces, need, () -> new Digest(NativeHistory.stronglyHeld(request)));
  }

  /**
   * A graph that all callers share until {@link #release}. Null if the budget does not allow it.
   */
  public @Nullable Graph graph(Need need) {
    if (graph == null && !hasGraphFailed) {
      graph =
          walk(
              graphs,
              need,
              () -> Graph.take(Wish.DEFAULT.within(longest)),
              Graph::pauseNanos,
              Graph::totalBytes);
      hasGraphFailed = graph == null && obstacle == Obstacle.FAILURE;
    }
    return graph;
  }

  public void release() {
    if (graph != null) {
      graph.close();
    }
    graph = null;
    hasGraphFailed = false;
  }

  public void close() {
    feed.close();
  }
}
