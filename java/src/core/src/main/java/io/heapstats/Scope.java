package io.heapstats;

/** What a snapshot counts. Later releases may add constants. */
public enum Scope {
  /**
   * What a full collection would keep: softly reachable objects count, weakly reachable ones do
   * not. {@link Engine#PORTABLE} runs a collection for it. On Shenandoah that clears every soft
   * reference.
   */
  LIVE,

  /**
   * Every object in the heap, dead or alive. ZGC and Shenandoah cannot show dead objects, so there
   * it counts the reachable ones. Up to JDK 17 the collector's filler objects count as {@code
   * int[]}.
   */
  ALL
}
