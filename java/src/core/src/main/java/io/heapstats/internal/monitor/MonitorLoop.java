package io.heapstats.internal.monitor;

import static io.heapstats.internal.monitor.Clock.now;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.Obstacle;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.figures.Gauges;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.figures.Survival;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.watch.Alarm;
import io.heapstats.internal.watch.WatchSet;
import java.util.function.Consumer;

/**
 * A monitor's thread: it gets snapshots and figures when they are due, and shows them to the
 * watches.
 */
final class MonitorLoop {
  private static final long TICK_MILLIS = 100;
  private static final long PAUSE_AFTER_TROUBLE_MILLIS = 1000;
  private static final long SMALL_HEAP = 64 << 20;

  /** As many as the native queue can hold. */
  private static final int LAST_CYCLES = 16;

  final MonitorPauses pauses;
  final Recorder recorder;
  final Alarm alarm;
  final Sight sight;
  final WatchSet watches;
  final RoomGate room;

  private final Gauges gauges = new Gauges();
  private final Survival survival = new Survival(gauges);
  private final FigureLog figures;
  private final Schedule schedule;

  /** Those of CMS at the last snapshot. */
  private long youngCollections = -1;

  private long lastCycle = -1;
  private long lastSnapshot = now();

  /** {@code announce} gets each alert on this thread, so it must not block. */
  MonitorLoop(MonitorSettings settings, Consumer<RaisedAlert> announce) {
    pauses = new MonitorPauses(settings, gauges.oldBytes(), this::awaitRoom);
    recorder = new Recorder(settings);
    alarm = new Alarm(recorder, announce);
    sight = new Sight(recorder, settings.intervalMillis, now());
    watches = new WatchSet(settings, pauses, recorder, alarm, now());
    room = new RoomGate(sight, pauses);
    figures = new FigureLog(gauges, recorder);
    schedule = new Schedule(settings.intervalMillis, gauges.maxHeap, now());
  }

  private boolean awaitRoom() {
    return room.await();
  }

  void run() {
    try {
      while (!room.isStopped()) {
        turn();
      }
      finish();
    } finally {
      release();
    }
  }

  /** Frees what the constructor took. */
  void release() {
    pauses.close();
    recorder.close();
    alarm.close();
  }

  /** It throws nothing. */
  private void turn() {
    try {
      awaitRoom();
      boolean isOffered = !room.isStopped() && pauses.await(TICK_MILLIS);
      if (awaitRoom()) {
        tick(isOffered);
      }
    } catch (Throwable failure) {
      recover(failure);
    }
  }

  private void recover(Throwable failure) {
    try {
      if (failure instanceof OutOfMemoryError
          || (failure instanceof Failure && ((Failure) failure).kind() == Failure.Kind.HEAP_FULL)) {
        room.allocationFailed();
      } else if (!room.isFull()) {
        sight.failed(failure, now());
        if (isDue() || lastSnapshot > sight.judgedAt()) {
          sight.missed(Obstacle.FAILURE, "it has failed: " + failure, now());
        }
        Daemons.rest(PAUSE_AFTER_TROUBLE_MILLIS);
      }
    } catch (Throwable noRoomEvenForThat) {
      room.allocationFailed();
    }
  }

  /** Takes what collections have given meanwhile, and records the last figures. */
  private void finish() {
    pauses.hurry();
    try {
      for (int i = 0; i < LAST_CYCLES && !room.isFull(); i++) {
        if (!pauses.await(0)) {
          figures.recordLast();
          return;
        }
        takeOffered();
      }
    } catch (RuntimeException | OutOfMemoryError failure) {
      sight.failed(failure, now());
    } finally {
      pauses.release();
    }
  }

  private void tick(boolean isOffered) {
    room.measure();
    survival.look();
    try {
      schedule.hasten(watches.loaders.nextDue());
      if (isOffered) {
        takeOffered();
      } else if (isDue() && !room.isStopped()) {
        request();
      }
      pauses.adjustFeed();
      showFigures();
      watches.tick(now());
    } finally {
      pauses.release();
    }
  }

  private void request() {
    long startMillis = System.currentTimeMillis();
    Digest snapshot = pauses.snapshot(false, watches.need());
    if (snapshot == null) {
      sight.missed(pauses.obstacle(), pauses.reason(), now());
      return;
    }
    // The first call also runs the engine's self-check, so its time says nothing of the next.
    boolean isFirst = figures.liveBytes() < 0 && snapshot.head.totalBytes() < SMALL_HEAP;
    schedule.requestTook(isFirst ? 0 : pauses.spent().toMillis());
    survival.prove(snapshot.head.collectionId().isPresent() ? startMillis : 0);
    take(snapshot);
  }

  /** A cycle that was asked for also comes by the subscription, and is not taken twice. */
  private void takeOffered() {
    Digest snapshot = pauses.history.digest();
    if (snapshot.head.collectionId().getAsLong() > lastCycle) {
      pauses.chargeFeed(snapshot);
      if (!isStale(snapshot)) {
        take(snapshot);
      }
    }
  }

  /**
   * A cycle that CMS begins by itself counts nothing newer than the last young collection. Until
   * the next one it would show a calm heap again and again, and put off the request that sees the
   * rest.
   */
  private boolean isStale(Digest offered) {
    return youngCollections >= 0
        && youngCollections == gauges.youngCollectionsOfCms()
        && offered.head.pauseNanos() == 0;
  }

  private void take(Digest snapshot) {
    long now = now();
    long live = snapshot.head.totalBytes();
    long earlier = figures.liveBytes();
    boolean isRacing = earlier >= 0 && room.isImminent(live, live - earlier, now - lastSnapshot);
    lastCycle = snapshot.head.collectionId().orElse(lastCycle);
    lastSnapshot = now;
    youngCollections = gauges.youngCollectionsOfCms();
    figures.observe(snapshot);
    pauses.observe(snapshot);
    schedule.taken(now, live);
    recorder.add(pauses.history.keep(now, snapshot), now);
    if (isRacing) {
      // The heap would fill in the middle of the work, and its exhaustion has an incident anyway.
      Daemons.rest(PAUSE_AFTER_TROUBLE_MILLIS);
      awaitRoom();
    }
    if (hasBeenReleasedSince(snapshot.head)) {
      // An alert would speak of the past, so the next snapshot is judged in place of this one.
      schedule.hasten(now());
    } else if (watches.showSnapshot(snapshot, survival.provenMillis(), now)) {
      sight.judged(now);
    } else {
      sight.missed(pauses.obstacle(), pauses.reason(), now);
    }
  }

  /**
   * Whether the heap has been full since that snapshot, and now has less in it. What the
   * application has dropped counts as used until the next collection, so it may take a profile to
   * tell.
   */
  private boolean hasBeenReleasedSince(SnapshotContent snapshot) {
    return room.hasBeenFullSince(snapshot)
        && (snapshot.totalBytes() > HeapRoom.used() || watches.holders.findsMuchLessThan(snapshot));
  }

  private void showFigures() {
    Reading reading = figures.readIfDue();
    if (reading != null) {
      watches.showReading(reading, now());
      if (isUnwatched()) {
        watches.showEstimate(Math.max(figures.liveBytes(), gauges.collectedOldBytes()), now());
      }
    }
  }

  /** Whether the budget has allowed no snapshot for long, or none at all. */
  private boolean isUnwatched() {
    long waited = now() - lastSnapshot;
    return figures.liveBytes() < 0
        ? waited > 3 * FigureLog.READING_MILLIS
        : waited > WatchSet.UNWATCHED_MILLIS && isDue();
  }

  private boolean isDue() {
    return schedule.isDue(now(), gauges.oldBytes(), HeapRoom.used());
  }
}
