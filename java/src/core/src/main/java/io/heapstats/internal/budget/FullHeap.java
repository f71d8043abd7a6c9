package io.heapstats.internal.budget;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/**
 * Tells when the monitor must allocate nothing. On a full heap each allocation of its own would
 * cost the application several full collections, and under {@code -XX:+ExitOnOutOfMemoryError} its
 * life.
 */
public final class FullHeap {
  /** Judging a snapshot and finding a holder takes about so long. */
  private static final long HORIZON_MILLIS = 3000;

  private static final long FIRST_PATIENCE_MILLIS = 60_000;

  /** Large objects can waste half of a heap, but no allocation fails in a third of it. */
  private static final int EMPTY_PART = 3;

  private static final long LONGEST_DISTRUST_MILLIS = 600_000;

  private final GarbageCollectorMXBean[] collectors =
      ManagementFactory.getGarbageCollectorMXBeans().toArray(new GarbageCollectorMXBean[0]);

  private final long reserve = HeapRoom.reserve();
  private long capacity = HeapRoom.capacity();

  /** The use at which an allocation has failed. Large objects can waste much of a heap. */
  private long failedAt = Long.MAX_VALUE;

  /** When that was, and for how long it is believed. Failures in a row double the time. */
  private long failedWhen;

  private long distrust = FIRST_PATIENCE_MILLIS;

  private long collectionsWithRoom = collections();
  private long lastCollections;
  private long quietSince;
  private long patience = FIRST_PATIENCE_MILLIS;

  /**
   * Whether the heap is nearly full, and a collection has not changed that. Up to then it may be
   * garbage. It allocates nothing.
   */
  public boolean isFull(long now) {
    long collections = collections();
    if (collections != lastCollections) {
      lastCollections = collections;
      quietSince = now;
    }
    if (now - failedWhen > distrust) {
      failedAt = Long.MAX_VALUE;
    }
    if (HeapRoom.used() < Math.min(capacity, failedAt) - reserve) {
      failedAt = Long.MAX_VALUE;
      collectionsWithRoom = collections;
      patience = FIRST_PATIENCE_MILLIS;
    } else if (collections != collectionsWithRoom && now - quietSince > patience) {
      // An idle application may have dropped everything, and only a collection would show that.
      collectionsWithRoom = collections;
      patience *= 2;
    }
    return collections != collectionsWithRoom;
  }

  /**
   * Whether the heap is about to be full, as {@code live} bytes are close to that and have {@code
   * gained} so much in so many {@code millis}.
   */
  public boolean isImminent(long live, long gained, long millis) {
    return live > capacity * 3 / 4
        && (double) gained * HORIZON_MILLIS > (double) (capacity - live) * millis;
  }

  /**
   * An allocation has just failed. Whoever had filled the heap may have let go since, so the use
   * that this sees is only a guess at the limit, and is not believed for ever. It allocates
   * nothing.
   */
  public void allocationFailed(long now) {
    long used = HeapRoom.used();
    if (used < capacity / EMPTY_PART) {
      return;
    }
    boolean isRepeated = now - failedWhen < 2 * distrust;
    distrust = isRepeated ? Math.min(LONGEST_DISTRUST_MILLIS, 2 * distrust) : FIRST_PATIENCE_MILLIS;
    failedAt = used;
    failedWhen = now;
    collectionsWithRoom = -1;
  }

  /** Some collectors resize their spaces. Call it only while the heap is not full. */
  public void measure() {
    capacity = HeapRoom.capacity();
  }

  private long collections() {
    long count = 0;
    for (GarbageCollectorMXBean collector : collectors) {
      count += collector.getCollectionCount();
    }
    return count;
  }
}
