package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.monitor.Gauges;
import io.heapstats.internal.monitor.History;
import io.heapstats.internal.monitor.Ledger;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Recorder;
import io.heapstats.internal.monitor.Schedule;
import io.heapstats.internal.recording.PackedSnapshot;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;

/** A monitor's thread: it gets snapshots and figures, and shows them to each watch. */
final class MonitorLoop {
  private static final long TICK_MILLIS = 100;
  private static final long FIGURES_MILLIS = 1000;
  private static final long RECORDED_FIGURES_MILLIS = 60_000;
  private static final long UNWATCHED_MILLIS = 60_000;
  private static final long SMALL_HEAP = 64 << 20;
  private static final int INBOX = 4;

  final Alarm alarm;
  final GrowthWatch growth;
  final OutsideWatch outside;
  final LoaderWatch loaders;
  final MonitorPauses pauses;

  private final Gauges gauges = new Gauges();
  private final History history = new History(gauges.maxHeap);
  private final BlockingQueue<HeapSnapshot> inbox = new ArrayBlockingQueue<>(INBOX);
  private final Recorder recorder;
  private final Schedule schedule;
  private final LimitWatch limits;
  private final DeadlockWatch deadlocks;

  private volatile List<PackedSnapshot> snapshots = Collections.emptyList();
  private volatile boolean isStopped;

  private long lastCycle = -1;
  private long lastSnapshot = now();
  private long liveBytes = -1;
  private long loaderCount = -1;
  private long collections;

  /** What was allocated before this wall-clock time has been through a collection; 0 if none. */
  private long survivedMillis;

  private long lastTickMillis;
  private long lastTakenMillis;
  private long figuresDue;
  private long recordedFiguresDue;
  private long recordedFootprint;
  private boolean hasFailed;

  MonitorLoop(MonitorSettings settings) {
    pauses = new MonitorPauses(settings, gauges.oldBytes());
    recorder = new Recorder(settings);
    alarm = new Alarm(recorder);
    schedule = new Schedule(settings.intervalMillis, gauges.maxHeap, now());
    growth = new GrowthWatch(settings, pauses, alarm);
    outside = new OutsideWatch(settings, pauses, alarm);
    loaders = new LoaderWatch(pauses, alarm);
    limits = new LimitWatch(settings, pauses, alarm);
    deadlocks = new DeadlockWatch(alarm, now());
    figuresDue = now();
    recordedFiguresDue = now();
  }

  /** Milliseconds on a clock that nobody sets. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }

  List<PackedSnapshot> snapshots() {
    return snapshots;
  }

  /** From the thread of a subscription, which waits so that its native queue takes the surplus. */
  void offer(HeapSnapshot snapshot) {
    try {
      boolean isTaken = false;
      while (!isTaken && !isStopped) {
        isTaken = inbox.offer(snapshot, TICK_MILLIS, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void stop() {
    isStopped = true;
  }

  void run() {
    try {
      while (!isStopped || !inbox.isEmpty()) {
        try {
          tick();
        } catch (InterruptedException | RuntimeException | Error e) {
          recover(e);
        }
      }
      recordFigures(figures());
    } finally {
      release();
    }
  }

  /** Frees what the constructor took. */
  void release() {
    recorder.close();
    alarm.close();
  }

  /** It outlasts a full heap, and says nothing of that: the application has its own error. */
  private void recover(Throwable failure) {
    try {
      Collector.sleep(TimeUnit.MILLISECONDS.toNanos(FIGURES_MILLIS));
      if (!hasFailed && !(failure instanceof OutOfMemoryError) && !isHeapFull(failure)) {
        hasFailed = true;
        NativeMonitor.log(true, "The monitor goes on after a failure: " + failure);
      }
    } catch (RuntimeException | Error stillFull) {
      return;
    }
  }

  private static boolean isHeapFull(Throwable failure) {
    return failure instanceof HeapStatsException && String.valueOf(failure).contains("no room");
  }

  private void tick() throws InterruptedException {
    HeapSnapshot given = inbox.poll(TICK_MILLIS, TimeUnit.MILLISECONDS);
    long counted = gauges.collections();
    if (counted != collections) {
      collections = counted;
      survivedMillis = Math.max(survivedMillis, lastTickMillis);
    }
    lastTickMillis = System.currentTimeMillis();
    try {
      schedule.hasten(loaders.nextDue());
      if (given != null) {
        take(given, false);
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

  private void request() {
    long start = now();
    Need need = growth.growing().isEmpty() ? Need.ROUTINE : Need.PRESSING;
    HeapSnapshot snapshot = pauses.snapshot(false, need);
    if (snapshot != null) {
      // The first call also proves the engine, which says nothing of the next.
      schedule.requestTook(liveBytes < 0 && snapshot.totalBytes() < SMALL_HEAP ? 0 : now() - start);
      take(snapshot, true);
    }
  }

  private void take(HeapSnapshot snapshot, boolean wasRequested) {
    // A cycle that was asked for also comes by the subscription.
    long cycle = snapshot.collection().map(CollectionInfo::id).orElse(Long.MAX_VALUE);
    if (cycle <= lastCycle) {
      return;
    }
    long now = now();
    lastCycle = cycle == Long.MAX_VALUE ? lastCycle : cycle;
    lastSnapshot = now;
    if (cycle != Long.MAX_VALUE) {
      // The cycle began after this tick did, or else after the snapshot before.
      survivedMillis = Math.max(survivedMillis, wasRequested ? lastTickMillis : lastTakenMillis);
    }
    lastTakenMillis = snapshot.takenAt().toEpochMilli();
    liveBytes = snapshot.totalBytes();
    loaderCount = snapshot.loaders().size();
    pauses.observe(snapshot, wasRequested);
    schedule.taken(now, liveBytes);

    long ownBytes = history.footprint();
    PackedSnapshot packed = history.add(now, snapshot.message);
    recorder.add(packed, now);
    snapshots = history.entries();
    limits.checkHeap(liveBytes);
    growth.add(snapshot, now, ownBytes, survivedMillis);
    limits.checkClasses(snapshot);
    loaders.add(snapshot, now);
    // So that a reader of the recording can tell this from the application's growth.
    if (footprint() > recordedFootprint + Ledger.LEAST_GAIN / 4) {
      recordFigures(figures());
    }
  }

  private long footprint() {
    return history.footprint() + growth.footprint();
  }

  private Figures figures() {
    Map<Figure, Long> known = gauges.read();
    known.put(Figure.HEAP_LIVE, liveBytes);
    known.put(Figure.HEAP_MONITOR, footprint());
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
    if (liveBytes < 0 ? now() - lastSnapshot > FIGURES_MILLIS * 3 : isOverdue()) {
      // The budget may allow no snapshot, and then the collector's own figure has to do,
      // though it has garbage and waste.
      limits.checkHeap(Math.max(liveBytes, gauges.collectedOldBytes()));
    }
  }

  private boolean isOverdue() {
    return now() - lastSnapshot > UNWATCHED_MILLIS && schedule.isDue(now(), gauges.oldBytes());
  }

  private void recordFigures(Figures figures) {
    recordedFiguresDue = now() + RECORDED_FIGURES_MILLIS;
    recordedFootprint = figures.or(Figure.HEAP_MONITOR, 0);
    recorder.add(figures.toMessage());
  }
}
