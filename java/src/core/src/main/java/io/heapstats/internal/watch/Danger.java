package io.heapstats.internal.watch;

/** The one rule for when growth is too near a limit to wait any longer with its alert. */
final class Danger {
  /** The share of a limit that an alert is to come before. */
  private static final double TOO_LATE = 0.8;

  private Danger() {}

  /** Whether {@code gained} is three fifths of the room that there was below {@link #TOO_LATE}. */
  static boolean isNear(long gained, long used, long limit) {
    return gained >= limit / 50 && gained >= 1.5 * (TOO_LATE * limit - used);
  }
}
