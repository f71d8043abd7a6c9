package io.heapstats.internal.monitor;

import io.heapstats.internal.Core;
import java.time.Duration;

/** The length of one kind of pause for each byte that it goes through, learnt from the last. */
public final class PauseRate {
  /** Below this the fixed part of a pause would pass for a rate. */
  private static final long TELLING_BYTES = 32 << 20;

  private volatile double nanosPerByte;
  private volatile long nanosOfSmallHeap;

  public PauseRate(double nanosPerByte) {
    this.nanosPerByte = nanosPerByte;
  }

  public static PauseRate ofSnapshots(Core core) {
    return new PauseRate(core.whyNotDirect(false).isPresent() ? 5 : 0.5);
  }

  public static PauseRate ofGraphs(Core core) {
    return new PauseRate(core.whyNotDirect(true).isPresent() ? 25 : 0.5);
  }

  public long expected(long bytes) {
    return (long) (nanosPerByte * bytes);
  }

  /** With the fixed part, which a budget can neglect but a person would notice is missing. */
  public Duration announced(long bytes) {
    return Duration.ofNanos(Math.max(expected(bytes), nanosOfSmallHeap));
  }

  /** Returns {@code nanos}. */
  public long learn(long nanos, long bytes) {
    if (bytes >= TELLING_BYTES) {
      nanosPerByte = (double) nanos / bytes;
    } else {
      nanosOfSmallHeap = nanos;
    }
    return nanos;
  }

  /** The walk was abandoned, so it would have taken longer. */
  public synchronized void learnFromFailure(long nanos, long bytes) {
    nanosPerByte = Math.max(nanosPerByte, 2.0 * nanos / Math.max(TELLING_BYTES, bytes));
  }
}
