package io.heapstats.internal.monitor;

/**
 * When a snapshot is due: at the latest after the interval, and sooner while the heap grows, so
 * that there is one for each few percent of it.
 */
public final class Schedule {
  private static final long SHORTEST_WAIT = 250;
  private static final int STEPS_PER_HEAP = 32;
  private static final int MAX_OLD_STEPS = 4;

  /** While nothing grows, it waits at least so many times as long as a snapshot takes. */
  private static final int CALM_FACTOR = 30;

  /**
   * Where collections are so rare, a leak can fill much of the heap and never reach the old
   * generation. Most such heaps only fill with garbage, so a look takes a hundredth of the time at
   * most.
   */
  private static final long RARE_COLLECTION_MILLIS = 10_000;

  private static final int RARE_FACTOR = 100;

  private final long interval;
  private final long step;
  private long wait = SHORTEST_WAIT;
  private long last;
  private long due;

  /** It decays, so that growth after a fall counts again. */
  private long highestLive = -1;

  private long cost;

  private long lowestOld = Long.MAX_VALUE;

  /** The used bytes at the last call and after their last fall, and when that was. */
  private long lastUsed = Long.MAX_VALUE;

  private long usedAfterFall;
  private long fell;

  /** Rises while the old generation fills with garbage alone. */
  private int oldSteps = 1;

  /** Times are in milliseconds. The first snapshot is due at once. */
  public Schedule(long interval, long maxHeap, long now) {
    this.interval = interval;
    this.step = Math.max(1, maxHeap / STEPS_PER_HEAP);
    this.last = now;
    this.due = now;
  }

  /** {@code usedBytes} are those of the whole heap, with garbage. */
  public boolean isDue(long now, long oldBytes, long usedBytes) {
    lowestOld = Math.min(lowestOld, oldBytes);
    if (usedBytes < lastUsed) {
      usedAfterFall = usedBytes;
      fell = now;
    }
    lastUsed = usedBytes;
    boolean fillsUnseen =
        usedBytes - usedAfterFall >= MAX_OLD_STEPS * step
            && now - fell >= RARE_COLLECTION_MILLIS
            && now - last >= RARE_FACTOR * cost;
    return now >= due || oldBytes - lowestOld >= oldSteps * step || fillsUnseen;
  }

  /** Makes one due by {@code time}. */
  public void hasten(long time) {
    due = Math.min(due, time);
  }

  /** Asking for one has taken that long. */
  public void requestTook(long millis) {
    cost = millis;
  }

  /** There has been one, whether asked for or not. */
  public void taken(long now, long live) {
    long grown = highestLive < 0 ? 0 : live - highestLive;
    highestLive = Math.max(live, highestLive - (highestLive - live) / 8);
    long forOneStep = grown <= 0 ? interval : (long) ((double) (now - last) * step / grown);
    // A leap after a long calm needs a second look soon.
    long longest = grown > 2 * step ? 4 * SHORTEST_WAIT : 2 * wait;
    long shortest = Math.max(SHORTEST_WAIT, grown > step / 4 ? 0 : CALM_FACTOR * cost);
    wait = Math.min(interval, Math.max(shortest, Math.min(longest, forOneStep)));
    oldSteps = grown > step / 4 ? 1 : Math.min(MAX_OLD_STEPS, oldSteps + 1);
    lowestOld = Long.MAX_VALUE;
    lastUsed = Long.MAX_VALUE;
    last = now;
    due = now + wait;
  }
}
