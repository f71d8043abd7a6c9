package io.heapstats;

/** What a snapshot counts. Later releases may add constants. */
public enum Scope {
  /**
   * What a full collection would keep: softly reachable objects count, weakly reachable ones do
   * not. {@link Engine#DIRECT} runs no collection for it unless the JVM has no symbols, and the
   * other engines do.
   */
  LIVE,

  /**
   * Every object in the heap, dead or alive. ZGC and Shenandoah cannot show dead objects, so there
   * it counts the live ones, and may run a collection. Up to JDK 17 the collector's filler objects
   * count as {@code int[]}.
   */
  ALL,

  /**
   * What the collector marked in one cycle: all that was live when it began. A concurrent cycle may
   * keep some dead objects. The application stops no longer than that cycle makes it.
   */
  MARKED
}
