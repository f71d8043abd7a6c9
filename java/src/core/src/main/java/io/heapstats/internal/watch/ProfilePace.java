package io.heapstats.internal.watch;

import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.settings.MonitorSettings;
import org.jspecify.annotations.Nullable;

/**
 * When a monitor's next profile is due. Each is a pause, so a heap that does not grow gets one at
 * the start and hardly any more. Times are in milliseconds.
 */
final class ProfilePace {
  /** So many profiles give a holder the two steps that it takes to name it. */
  private static final int EAGER_PROFILES = 3;

  private static final int STEPS_PER_HEAP = 8;

  /** A gain is a warm-up if it is one part in so many of the largest step. */
  private static final int WARM_UP_PART = 4;

  /** It has levelled off if the last snapshot has added less than one part in so many of it. */
  private static final int LEVEL_PART = 32;

  private static final int PROFILES_PER_PERIOD = 8;
  private static final long SHORTEST_CALM_WAIT = 250;

  /** Whoever has turned off the requests for snapshots wants no pause while all is well. */
  private final boolean looksWhileCalm;

  private final long largestStep;
  private final long interval;
  private final long longestWaitWhileGrowing;

  private long lastTaken;

  /** The live bytes at the last profile; -1 before the first. */
  private long lastLive = -1;

  /** The live bytes at the snapshot before. */
  private long liveBefore;

  /** The live bytes when the present growth was noticed; -1 while nothing grows. */
  private long liveAtNotice = -1;

  /** How many more profiles are due after the least gain. */
  private int eager;

  /** Doubles with each profile while nothing keeps growing. */
  private long calmWait = SHORTEST_CALM_WAIT;

  ProfilePace(MonitorSettings settings, long maxHeap) {
    largestStep = Math.max(Ledger.LEAST_GAIN, maxHeap / STEPS_PER_HEAP);
    interval = settings.intervalMillis;
    looksWhileCalm = settings.requestSnapshots;
    longestWaitWhileGrowing = Math.min(interval, settings.growthPeriodMillis / PROFILES_PER_PERIOD);
  }

  /**
   * How much a profile is needed at a snapshot of {@code live} bytes. Null if none is due.
   *
   * @param isExplained whether the profiles so far have named the holders of what grows
   */
  @Nullable Need need(long live, boolean isGrowing, boolean isExplained, long now) {
    if (isGrowing != (liveAtNotice >= 0)) {
      liveAtNotice = isGrowing ? live : -1;
      eager = isGrowing ? EAGER_PROFILES : 0;
    }
    eager = isExplained ? 0 : eager;
    long gained = gainSinceLast(live);
    // After a warm-up a new baseline is worth most, as a leak that follows is then alone in its
    // gain.
    boolean hasLevelled =
        gained >= largestStep / WARM_UP_PART && live - liveBefore < gained / LEVEL_PART;
    liveBefore = live;
    if (!isGrowing && !looksWhileCalm) {
      return null;
    } else if (lastLive < 0) {
      return isGrowing ? Need.PRESSING : Need.ROUTINE;
    } else if (!isGrowing) {
      boolean hasWaited = now - lastTaken >= calmWait;
      if (hasWaited && (hasLevelled || gained >= largestStep)) {
        return Need.PRESSING;
      }
      return hasWaited && gained >= Ledger.LEAST_GAIN ? Need.OPTIONAL : null;
    } else if (gained >= (eager > 0 ? Ledger.LEAST_GAIN : largestStep)
        || now - lastTaken >= longestWaitWhileGrowing) {
      return Need.PRESSING;
    }
    // With credit to spare it keeps the findings fresh, in steps that widen with the gain.
    return gained >= Math.max(Ledger.LEAST_GAIN, (lastLive - liveAtNotice) / 2)
        ? Need.OPTIONAL
        : null;
  }

  /** What the live bytes have risen by since the last profile. */
  long gainSinceLast(long live) {
    return Math.max(0, live - lastLive);
  }

  long millisSinceLast(long now) {
    return now - lastTaken;
  }

  /** A profile has been taken, and the latest snapshot has {@code live} bytes. */
  void taken(long live, long now) {
    lastLive = live;
    lastTaken = now;
    eager = Math.max(0, eager - 1);
    calmWait = Math.min(interval, 2 * calmWait);
  }

  /** The last profile has left a question open, so the next is due after the least gain. */
  void hasten() {
    eager = Math.max(1, eager);
  }

  /** Whether the last profile is of a heap that has hardly changed since. */
  boolean isCurrent(long live) {
    return lastLive >= 0 && Math.abs(live - lastLive) < Ledger.LEAST_GAIN;
  }
}
