package io.heapstats.internal.monitor;

import java.util.concurrent.TimeUnit;

/** The time by which a monitor plans. */
final class Clock {
  private Clock() {}

  /** Milliseconds since some moment. Unlike the time of day it never jumps. */
  static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
