package io.heapstats.internal.alert;

import io.heapstats.internal.trace.Trace;
import org.jspecify.annotations.Nullable;

/** The instances of one class that have grown in number together with native memory. */
public final class Owners {
  /** What is known of them. */
  public enum State {
    /** They own native memory, and something keeps them alive. */
    HELD,
    /** They own native memory, and are garbage that has not been cleaned up yet. */
    DROPPED,
    /** They are direct buffers that the JDK keeps for its threads, and does not count. */
    CACHED,
    /** It is not known whether they own any. */
    GUESSED
  }

  final String className;
  final long gained;
  final long millis;
  final State state;
  final @Nullable Trace holder;

  /** There are {@code gained} more of them than {@code millis} ago. */
  public Owners(String className, long gained, long millis, State state, @Nullable Trace holder) {
    this.className = className;
    this.gained = gained;
    this.millis = millis;
    this.state = state;
    this.holder = holder;
  }

  /**
   * Whether so many new threads explain the growth better. A stack weighs about as much as an
   * owner.
   */
  public boolean isOutweighedBy(long threads) {
    return state == State.GUESSED || (state != State.CACHED && threads > gained);
  }
}
