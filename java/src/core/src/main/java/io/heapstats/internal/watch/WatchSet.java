package io.heapstats.internal.watch;

import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;

/** All watches of one monitor, and the order in which they see a snapshot or a reading. */
public final class WatchSet {
  /** After so long with no snapshot, the collector's own figures stand in for one. */
  public static final long UNWATCHED_MILLIS = 60_000;

  public final HolderWatch holders;
  public final GrowthWatch growth;
  public final OutsideWatch outside;
  public final LoaderWatch loaders;
  public final SoftWatch soft;

  private final LimitWatch limits;
  private final DeadlockWatch deadlocks;
  private final Alarm alarm;

  /** Times are in milliseconds, here and below. */
  public WatchSet(
      MonitorSettings settings, MonitorPauses pauses, Recorder recorder, Alarm alarm, long now) {
    soft = new SoftWatch(pauses, Math.max(UNWATCHED_MILLIS, 2 * settings.intervalMillis));
    holders = new HolderWatch(settings, pauses, recorder);
    growth = new GrowthWatch(settings, pauses, holders, alarm);
    outside = new OutsideWatch(settings, pauses, holders, growth, alarm);
    loaders = new LoaderWatch(pauses, alarm);
    limits = new LimitWatch(settings, holders, alarm);
    deadlocks = new DeadlockWatch(alarm, now);
    this.alarm = alarm;
  }

  /**
   * How much the next snapshot is needed. While a profile is overdue, it must leave room for that.
   */
  public Need need() {
    boolean isGrowing = growth.hasRises() || !growth.growing().isEmpty();
    return isGrowing && !holders.waitsForBudget() ? Need.PRESSING : Need.ROUTINE;
  }

  /**
   * Shows them a snapshot. False if its heap could not be judged, as the budget allowed no look at
   * what only soft references hold.
   *
   * @param survivedMillis allocations from before this time of day have been through a collection
   */
  public boolean showSnapshot(Digest live, long survivedMillis, long now) {
    boolean isJudged = judgeHeap(live, survivedMillis, now);
    loaders.add(live.head.collectionId().isPresent(), now);
    return isJudged;
  }

  /** Judges what is held strongly, where that differs much from what is live. */
  private boolean judgeHeap(Digest live, long survivedMillis, long now) {
    Digest strong = soft.matters(now) ? soft.look(need(), now) : null;
    growth.add(strong != null ? strong : live, now);
    if (strong == null && (growth.isAboutToAlarm() || limits.isAboutToAlarm(live))) {
      // The alert needs a profile anyway, which mostly shows that no further look is needed.
      boolean isLittle = !SoftWatch.isMuch(holders.softBytes().orElse(Long.MAX_VALUE));
      strong = isLittle ? null : soft.look(Need.URGENT, now);
      if (strong == null && !isLittle && soft.matters(now)) {
        return false;
      }
    }
    if (strong != null) {
      growth.lowerTo(strong);
    }
    Digest judged = strong != null ? strong : live;
    limits.checkHeap(judged.head.totalBytes());
    growth.judge(survivedMillis);
    limits.checkClasses(judged.head);
    return true;
  }

  /** Shows them the figures of this second. */
  public void showReading(Reading reading, long now) {
    limits.checkMetaspace(reading);
    outside.add(reading, now);
    limits.checkContainer(
        reading, () -> outside.rise(it -> it.or(Gauge.CONTAINER_USED, 0), Ledger.LEAST_GAIN));
  }

  /**
   * Shows them an estimate of the live bytes, while there are no snapshots. It has garbage and
   * waste in it.
   */
  public void showEstimate(long bytes, long now) {
    if (!soft.matters(now)) {
      Digest strong = limits.isAboutToAlarm(bytes) ? soft.look(Need.URGENT, now) : null;
      limits.checkHeap(strong != null ? strong.head.totalBytes() : bytes);
    }
  }

  /** Gives their turn to those that look for themselves. */
  public void tick(long now) {
    deadlocks.check(now);
    alarm.noteEnds();
  }
}
