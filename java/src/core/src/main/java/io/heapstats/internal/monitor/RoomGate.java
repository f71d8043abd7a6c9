package io.heapstats.internal.monitor;

import io.heapstats.internal.budget.FullHeap;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.snapshot.SnapshotContent;

/**
 * Holds a monitor's thread while the Java heap is full. No method but {@link #measure} allocates.
 */
final class RoomGate {
  private static final long REST_MILLIS = 100;

  private final FullHeap fullHeap = new FullHeap();
  private final Sight sight;
  private final MonitorPauses pauses;
  private volatile boolean isStopped;

  /** The time of day until which it has last waited for room, or else that of its start. */
  private long lastFullMillis;

  RoomGate(Sight sight, MonitorPauses pauses) {
    this.sight = sight;
    this.pauses = pauses;
    // The first use of a class takes room on the heap, and these are needed when there is none.
    Daemons.rest(0);
    lastFullMillis = System.currentTimeMillis();
    isFull();
  }

  /** Ends the present wait, and all later ones. Any thread may call this. */
  void stop() {
    isStopped = true;
  }

  boolean isStopped() {
    return isStopped;
  }

  boolean isFull() {
    return fullHeap.isFull(Clock.now());
  }

  /** Waits while the heap is full; false if the monitor is stopped before that ends. */
  boolean await() {
    while (true) {
      boolean isFull = isFull();
      sight.room(isFull, Clock.now());
      pauses.settle(!isFull);
      if (!isFull || isStopped) {
        return !isFull;
      }
      Daemons.rest(REST_MILLIS);
      lastFullMillis = System.currentTimeMillis();
    }
  }

  void allocationFailed() {
    fullHeap.allocationFailed(Clock.now());
  }

  /** See {@link FullHeap#measure}. */
  void measure() {
    fullHeap.measure();
  }

  /** See {@link FullHeap#isImminent}. */
  boolean isImminent(long live, long gained, long millis) {
    return fullHeap.isImminent(live, gained, millis);
  }

  boolean hasBeenFullSince(SnapshotContent snapshot) {
    return snapshot.takenAtMillis() <= lastFullMillis;
  }
}
