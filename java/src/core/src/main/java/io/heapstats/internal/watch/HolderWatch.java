package io.heapstats.internal.watch;

import io.heapstats.internal.alert.Blame;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.Obstacle;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.growth.Culprits;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.HolderRises;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.trace.Suspect;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Takes a monitor's profiles, and knows from them which holders keep growing. */
public final class HolderWatch {
  /**
   * After so many profiles in a row whose gain is in no finding, the classes must tell what grows.
   */
  private static final int PATIENCE = 2;

  /** So long after a profile, another would tell nothing new. */
  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final MonitorPauses pauses;
  private final Recorder recorder;
  private final ProfilePace pace;

  private volatile HolderRises rises = HolderRises.NONE;
  private boolean heapGrows;
  private long live;
  private long now;
  private long takenNanos = System.nanoTime() - FRESH_NANOS;
  private int unexplained;

  /** Whether a profile that was needed could not be taken, and why not. */
  private @Nullable Obstacle refusal;

  HolderWatch(MonitorSettings settings, MonitorPauses pauses, Recorder recorder) {
    this.pauses = pauses;
    this.recorder = recorder;
    pace = new ProfilePace(settings, Runtime.getRuntime().maxMemory());
  }

  /** Most gained first. */
  List<Growing> growing() {
    return rises.growing;
  }

  /** As of the latest profile, by their names and largest first. Any thread may ask. */
  public Map<String, Long> largest() {
    return Collections.unmodifiableMap(rises.largest);
  }

  /** Whether a profile is overdue, so that its findings may be out of date. */
  boolean isBehind() {
    return refusal != null;
  }

  /** Whether the next pause that the budget allows should be a profile's. */
  boolean waitsForBudget() {
    return refusal == Obstacle.PAUSE_BUDGET;
  }

  /** Whether the heap has gained what no single holder keeps gaining. */
  boolean isAtALoss() {
    return unexplained >= PATIENCE;
  }

  /**
   * There has been a snapshot of {@code live} bytes. It takes a profile if one is due.
   *
   * @param heapGrows whether the snapshots show that some class keeps growing
   * @param isUrgent whether an alert is about to be raised
   */
  void observe(long live, boolean heapGrows, boolean isUrgent, long now) {
    boolean hasStopped = this.heapGrows && !heapGrows && !growing().isEmpty();
    this.live = live;
    this.now = now;
    this.heapGrows = heapGrows;
    unexplained = heapGrows ? unexplained : 0;
    Need need = pace.need(live, heapGrows || !growing().isEmpty(), now);
    if (hasStopped || (need == null && isBehind())) {
      need = Need.PRESSING;
    }
    if (need != null) {
      take(isUrgent ? Need.URGENT : need);
    }
  }

  /**
   * Takes a profile for an alert or an incident, unless it has just done so. False if it has none
   * new.
   */
  boolean refresh() {
    return System.nanoTime() - takenNanos >= FRESH_NANOS && take(Need.URGENT);
  }

  /** What only soft references hold, if a profile of the present heap has told. */
  OptionalLong softBytes() {
    if (!pace.isCurrent(live)) {
      take(Need.URGENT);
    }
    return pace.isCurrent(live) ? OptionalLong.of(rises.softBytes) : OptionalLong.empty();
  }

  private boolean take(Need need) {
    boolean hasRoom = HeapRoom.fits(ProfileHistory.BYTES_TO_COMPARE);
    if (!hasRoom || !pauses.profile(need)) {
      if (need != Need.OPTIONAL) {
        refusal = hasRoom ? pauses.obstacle() : Obstacle.FULL_HEAP;
      }
      return false;
    }
    refusal = null;
    pace.taken(live, now);
    long[] times = pauses.profiles.times();
    HolderRises found = HolderRises.in(pauses.profiles.compare(0), times, heapGrows);
    rises = found;
    recorder.addLatest(
        pauses.profiles, Math.min(found.clearSince, times.length - 2), found.clearSince);
    if (found.lastGain >= Ledger.LEAST_GAIN && heapGrows) {
      unexplained = 2 * found.unexplainedGain > found.lastGain ? unexplained + 1 : 0;
      if (unexplained > 0 && !isAtALoss()) {
        pace.hasten();
      }
    }
    takenNanos = System.nanoTime();
    return true;
  }

  /** Who has gained what an alert is about, or else who has most of it. */
  Culprits culprits() {
    int last = pauses.profiles.entries().size() - 1;
    return last < 0 || !HeapRoom.fits(ProfileHistory.BYTES_TO_COMPARE)
        ? Culprits.UNKNOWN
        : new Culprits(pauses.profiles.compare(Math.max(0, Math.min(rises.clearSince, last - 1))));
  }

  /** As {@link #culprits}, from a new profile, for an alert about so many {@code bytes}. */
  Blame blame(long bytes, Function<Culprits, Optional<Suspect>> question) {
    refresh();
    List<ProfileHistory.Entry> all = pauses.profiles.entries();
    if (!all.isEmpty() && all.get(all.size() - 1).totalBytes < bytes / 2) {
      return isBehind() ? Blame.NONE : Blame.RELEASED;
    }
    return question.apply(culprits()).map(Blame::of).orElse(Blame.NONE);
  }
}
