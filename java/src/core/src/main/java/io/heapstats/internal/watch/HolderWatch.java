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
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.trace.Suspect;
import io.heapstats.internal.trace.Trace;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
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
  private Rises ofClasses = Rises.NONE;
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
   * What the live bytes have risen by since the last profile, if the findings explain the rises.
   */
  long unseenBytes() {
    return unexplained > 0 ? 0 : pace.gainSinceLast(ofClasses.liveBytes);
  }

  /** The age of the findings at the latest snapshot. */
  long unseenMillis() {
    return pace.millisSinceLast(now);
  }

  /**
   * There has been a snapshot with these rises. It takes a profile if one is due.
   *
   * @param isUrgent whether an alert would be due if a new profile bore the findings out
   */
  void observe(Rises latest, BooleanSupplier isUrgent, long now) {
    boolean hasStopped = !ofClasses.isEmpty() && latest.isEmpty() && !growing().isEmpty();
    boolean hasBegun =
        (ofClasses.isEmpty() && !latest.isEmpty())
            || !ofClasses.leaps().keySet().containsAll(latest.leaps().keySet());
    // A leap counts from the snapshot after the one that shows it, and a profile may lie between
    // the two. With little gain since, the pace would never bring the leap to its holder.
    boolean hasLeapt = latest.leapSince(ofClasses) > 2 * pace.gainSinceLast(latest.liveBytes);
    this.ofClasses = latest;
    this.now = now;
    unexplained = latest.isEmpty() ? 0 : unexplained;
    if ((hasBegun || hasLeapt) && !pauses.profiles.entries().isEmpty() && hasRoom()) {
      // The profiles at hand may already tell, now that the heap is known to grow.
      analyse();
    }
    boolean isFound = !growing().isEmpty();
    Need need =
        pace.need(latest.liveBytes, isFound || !latest.isEmpty(), isFound && unexplained == 0, now);
    // The last look may have come while the old array was being copied into the new one.
    boolean hasSeenBoth = hasLeapt && !pace.isCurrent(latest.liveBytes);
    if (hasStopped || hasSeenBoth || (need != Need.ROUTINE && isBehind())) {
      need = Need.PRESSING;
    }
    if ((need == Need.PRESSING || (isFound && !pace.isCurrent(latest.liveBytes)))
        && isUrgent.getAsBoolean()) {
      need = Need.URGENT;
    }
    if (need != null) {
      take(need);
    }
  }

  /**
   * Takes a profile for an alert or an incident, unless it has just done so. False if it has none
   * new.
   */
  boolean refresh() {
    return System.nanoTime() - takenNanos >= FRESH_NANOS && take(Need.URGENT);
  }

  /** Whether a profile of the present heap has a tenth less than that snapshot. */
  public boolean findsMuchLessThan(SnapshotContent snapshot) {
    refresh();
    return pauses
        .profiles
        .latest()
        .filter(it -> it.takenAtMillis > snapshot.takenAtMillis())
        .filter(it -> it.totalBytes < snapshot.totalBytes() / 10 * 9)
        .isPresent();
  }

  /** What only soft references hold, if a profile of the present heap has told. */
  OptionalLong softBytes() {
    if (!pace.isCurrent(ofClasses.liveBytes)) {
      take(Need.URGENT);
    }
    return pace.isCurrent(ofClasses.liveBytes)
        ? OptionalLong.of(rises.softBytes)
        : OptionalLong.empty();
  }

  private static boolean hasRoom() {
    return HeapRoom.fits(ProfileHistory.BYTES_TO_COMPARE);
  }

  private boolean take(Need need) {
    boolean hasRoom = hasRoom();
    if (!hasRoom || !pauses.profile(need)) {
      if (need != Need.OPTIONAL) {
        refusal = hasRoom ? pauses.obstacle() : Obstacle.FULL_HEAP;
      }
      return false;
    }
    refusal = null;
    pace.taken(ofClasses.liveBytes, now);
    HolderRises found = analyse();
    int previous = pauses.profiles.entries().size() - 2;
    recorder.addLatest(pauses.profiles, Math.min(found.clearSince, previous), found.clearSince);
    if (found.lastGain >= Ledger.LEAST_GAIN && !ofClasses.isEmpty()) {
      unexplained = 2 * found.unexplainedGain > found.lastGain ? unexplained + 1 : 0;
      if (unexplained > 0 && !isAtALoss()) {
        pace.hasten();
      }
    }
    takenNanos = System.nanoTime();
    return true;
  }

  private HolderRises analyse() {
    ProfileHistory profiles = pauses.profiles;
    HolderRises found =
        HolderRises.in(
            profiles.compare(0), profiles.times(), !ofClasses.isEmpty(), ofClasses.leaps());
    rises = found;
    return found;
  }

  /** Who has gained what an alert is about, or else who has most of it. */
  Culprits culprits() {
    int last = pauses.profiles.entries().size() - 1;
    return last < 0 || !hasRoom()
        ? Culprits.UNKNOWN
        : new Culprits(pauses.profiles.compare(Math.max(0, Math.min(rises.clearSince, last - 1))));
  }

  /** Who has gained most instances of a class, by a new profile. */
  Optional<Trace> gainerOfInstances(String className) {
    refresh();
    if (pauses.profiles.entries().size() < 2 || !hasRoom()) {
      return Optional.empty();
    }
    return new Culprits(pauses.profiles.compare(0)).gainerOfInstances(className);
  }

  /** As {@link #culprits}, from a new profile, for an alert about so many {@code bytes}. */
  Blame blame(long bytes, Function<Culprits, Optional<Suspect>> question) {
    refresh();
    if (pauses.profiles.latest().filter(it -> it.totalBytes < bytes / 2).isPresent()) {
      return isBehind() ? Blame.NONE : Blame.RELEASED;
    }
    return question.apply(culprits()).map(Blame::of).orElse(Blame.NONE);
  }
}
