package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Daemons;
import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.FullHeap;
import io.heapstats.internal.monitor.Gauges;
import io.heapstats.internal.monitor.HeapRoom;
import io.heapstats.internal.monitor.Ledger;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Recorder;
import io.heapstats.internal.monitor.Schedule;
import io.heapstats.internal.monitor.Sight;
import io.heapstats.internal.monitor.Survival;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A monitor's thread: it gets snapshots and figures, and shows them to each watch. */
final class MonitorLoop {
  private static final long TICK_MILLIS = 100;
  private static final long FIGURES_MILLIS = 1000;
  private static final long RECORDED_FIGURES_MILLIS = 60_000;
  private static final long UNWATCHED_MILLIS = 60_000;
  private static final long SMALL_HEAP = 64 << 20;

  /** As many as the native queue can hold. */
  private static final int LAST_CYCLES = 16;

  final Alarm alarm;
  final GrowthWatch growth;
  final OutsideWatch outside;
  final LoaderWatch loaders;
  final MonitorPauses pauses;
  final Recorder recorder;
  final Sight sight;
  final SoftWatch soft;

  private final Gauges gauges = new Gauges();
  private final Survival survival = new Survival(gauges);
  private final FullHeap fullHeap = new FullHeap();
  private final Schedule schedule;
  private final LimitWatch limits;
  private final DeadlockWatch deadlocks;
  private volatile boolean isStopped;
  private long lastCycle = -1;
  private long lastSnapshot = now();

  /** The time of day until which it has last waited for room. */
  private long lastFullMillis;

  private long liveBytes = -1;
  private long loaderCount = -1;
  private long figuresDue;
  private long recordedFiguresDue;

  MonitorLoop(MonitorSettings settings) {
    pauses = new MonitorPauses(settings, gauges.oldBytes(), this::awaitRoom);
    recorder = new Recorder(settings);
    alarm = new Alarm(recorder);
    sight = new Sight(recorder, settings.intervalMillis, now());
    schedule = new Schedule(settings.intervalMillis, gauges.maxHeap, now());
    soft = new SoftWatch(pauses, Math.max(UNWATCHED_MILLIS, 2 * settings.intervalMillis));
    growth = new GrowthWatch(settings, pauses, alarm);
    outside = new OutsideWatch(settings, pauses, alarm);
    loaders = new LoaderWatch(pauses, alarm);
    limits = new LimitWatch(settings, pauses, alarm);
    deadlocks = new DeadlockWatch(alarm, now());
    figuresDue = now();
    recordedFiguresDue = now();
    // The first use of a class takes room on the heap, and these are needed when there is none.
    Daemons.rest(0);
    fullHeap.isFull(now());
  }

  /** Milliseconds on a clock that nobody sets. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  void stop() {
    isStopped = true;
  }

  void run() {
    try {
      while (!isStopped) {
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
      boolean isOffered = !isStopped && pauses.await(TICK_MILLIS);
      if (awaitRoom()) {
        tick(isOffered);
      }
    } catch (Throwable failure) {
      recover(failure);
    }
  }

  /**
   * Waits while the heap is full; false if the monitor is closed before that ends. It allocates
   * nothing.
   */
  private boolean awaitRoom() {
    while (true) {
      boolean isFull = fullHeap.isFull(now());
      sight.room(isFull, now());
      pauses.settle(!isFull);
      if (!isFull || isStopped) {
        return !isFull;
      }
      Daemons.rest(TICK_MILLIS);
      lastFullMillis = System.currentTimeMillis();
    }
  }

  private void recover(Throwable failure) {
    try {
      if (failure instanceof OutOfMemoryError) {
        fullHeap.allocationFailed();
      } else if (!fullHeap.isFull(now())) {
        sight.failed(failure, now());
        if (schedule.isDue(now(), gauges.oldBytes()) || lastSnapshot > sight.judgedAt()) {
          sight.missed(Sight.Obstacle.FAILURE, "it has failed: " + failure, now());
        }
        Daemons.rest(FIGURES_MILLIS);
      }
    } catch (Throwable noRoomEvenForThat) {
      fullHeap.allocationFailed();
    }
  }

  /** Takes what collections have given meanwhile, and records the last figures. */
  private void finish() {
    try {
      for (int i = 0; i < LAST_CYCLES && !fullHeap.isFull(now()); i++) {
        if (!pauses.await(0)) {
          recordFigures(figures());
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
    fullHeap.measure();
    survival.look();
    try {
      schedule.hasten(loaders.nextDue());
      if (isOffered) {
        takeOffered();
      } else if (schedule.isDue(now(), gauges.oldBytes()) && !isStopped) {
        request();
      }
      if (now() >= figuresDue) {
        figuresDue = now() + FIGURES_MILLIS;
        readFigures();
      }
      deadlocks.check(now());
    } finally {
      pauses.release();
    }
  }

  private Need need() {
    return growth.growing().isEmpty() ? Need.ROUTINE : Need.PRESSING;
  }

  private void request() {
    long start = now();
    long startMillis = System.currentTimeMillis();
    Digest snapshot = pauses.snapshot(false, need());
    if (snapshot == null) {
      sight.missed(pauses.obstacle(), pauses.reason(), now());
      return;
    }
    // The first call also proves the engine, which says nothing of the next.
    boolean isFirst = liveBytes < 0 && snapshot.head.totalBytes() < SMALL_HEAP;
    schedule.requestTook(isFirst ? 0 : now() - start);
    survival.prove(snapshot.head.collection().isPresent() ? startMillis : 0);
    take(snapshot);
  }

  /** A cycle that was asked for also comes by the subscription, and is not taken twice. */
  private void takeOffered() {
    Digest snapshot = pauses.history.digest();
    if (snapshot.head.collection().get().id() > lastCycle) {
      take(snapshot);
    }
  }

  private void take(Digest snapshot) {
    long now = now();
    lastCycle = snapshot.head.collection().map(CollectionInfo::id).orElse(lastCycle);
    long live = snapshot.head.totalBytes();
    boolean isRacing =
        liveBytes >= 0 && fullHeap.isImminent(live, live - liveBytes, now - lastSnapshot);
    lastSnapshot = now;
    liveBytes = live;
    loaderCount = snapshot.loaderCount();
    pauses.observe(snapshot);
    schedule.taken(now, liveBytes);
    recorder.add(pauses.history.keep(now, snapshot), now);
    if (isRacing) {
      // The heap would fill in the middle of the work, and its exhaustion has an incident anyway.
      Daemons.rest(FIGURES_MILLIS);
      awaitRoom();
    }
    if (snapshot.head.takenAt().toEpochMilli() <= lastFullMillis && live > HeapRoom.used()) {
      // The application has let go of what filled the heap, so an alert would speak of the past.
      schedule.hasten(now());
      return;
    }
    judge(snapshot, now);
    loaders.add(snapshot.head.collection().isPresent(), now);
  }

  /** Judges what is held strongly, where that differs much from what is live. */
  private void judge(Digest live, long now) {
    Digest strong = soft.matters(now) ? soft.look(need(), now) : null;
    growth.add(strong != null ? strong : live, now);
    if (strong == null && (growth.isAboutToAlarm() || limits.isAboutToAlarm(live))) {
      strong = soft.look(Need.URGENT, now);
      if (strong == null && soft.matters(now)) {
        sight.missed(pauses.obstacle(), pauses.reason(), now);
        return;
      }
    }
    if (strong != null) {
      growth.lowerTo(strong);
    }
    Digest judged = strong != null ? strong : live;
    limits.checkHeap(judged.head.totalBytes());
    growth.judge(survival.provenMillis());
    limits.checkClasses(judged.head);
    sight.judged(now);
  }

  private Figures figures() {
    Map<Figure, Long> known = gauges.read();
    known.put(Figure.HEAP_LIVE, liveBytes);
    known.put(Figure.HEAP_MONITOR, 0L);
    known.put(Figure.LOADERS, loaderCount);
    return new Figures(Core.start().runId(), System.currentTimeMillis(), known);
  }

  private void readFigures() {
    Figures figures = figures();
    if (now() >= recordedFiguresDue) {
      recordFigures(figures);
    }
    limits.checkMetaspace(figures);
    outside.add(figures, now());
    limits.checkContainer(
        figures, () -> outside.rise(it -> it.or(Figure.CONTAINER_USED, 0), Ledger.LEAST_GAIN));
    boolean isUnwatched = liveBytes < 0 ? now() - lastSnapshot > FIGURES_MILLIS * 3 : isOverdue();
    if (isUnwatched && !soft.matters(now())) {
      // The budget may allow no snapshot, and then the collector's own figure has to do,
      // though it has garbage and waste.
      long bytes = Math.max(liveBytes, gauges.collectedOldBytes());
      Digest strong = limits.isAboutToAlarm(bytes) ? soft.look(Need.URGENT, now()) : null;
      limits.checkHeap(strong != null ? strong.head.totalBytes() : bytes);
    }
  }

  private boolean isOverdue() {
    return now() - lastSnapshot > UNWATCHED_MILLIS && schedule.isDue(now(), gauges.oldBytes());
  }

  private void recordFigures(Figures figures) {
    recordedFiguresDue = now() + RECORDED_FIGURES_MILLIS;
    recorder.add(figures.toMessage());
  }
}
