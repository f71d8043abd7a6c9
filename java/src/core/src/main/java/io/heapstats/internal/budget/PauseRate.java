package io.heapstats.internal.budget;

import io.heapstats.internal.jni.Core;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * The length of one kind of pause for each byte that it goes through, learnt from the last. All
 * times are in nanoseconds.
 */
public final class PauseRate {
  /** Below this the fixed part of a pause would pass for a rate. */
  private static final long TELLING_BYTES = 32 << 20;

  private static final long FIRST_HALF_LIFE = TimeUnit.SECONDS.toNanos(15);
  private static final long LONGEST_HALF_LIFE = TimeUnit.HOURS.toNanos(2);
  private static final int MOST_THREADS = 16;

  /** The least that a pause could take on a good day. */
  private final double bestRate;

  private double rate;
  private long nanosOfSmallHeap;
  private long learntAt;
  private long halfLife = FIRST_HALF_LIFE;

  public PauseRate(double firstGuess, double bestRate, long now) {
    this.rate = firstGuess;
    this.bestRate = bestRate;
    this.learntAt = now;
  }

  public static PauseRate ofSnapshots(Core core) {
    return core.whyNotDirect().isPresent() ? new PauseRate(5, 2, System.nanoTime()) : direct();
  }

  public static PauseRate ofGraphs(Core core) {
    return core.whyNotDirectGraph().isPresent()
        ? new PauseRate(25, 10, System.nanoTime())
        : direct();
  }

  /** Of the direct engine. */
  public static PauseRate direct() {
    int threads = Math.min(MOST_THREADS, Runtime.getRuntime().availableProcessors());
    return new PauseRate(0.5, 0.2 / threads, System.nanoTime());
  }

  public synchronized long expected(long bytes) {
    return (long) (rate * bytes);
  }

  /**
   * As {@link #expected}, but an estimate above {@code limit} fades towards the best case. Only a
   * walk can correct it, so one slow walk would otherwise rule out all later ones. Each walk that
   * is abandoned makes the fading twice as slow.
   */
  public synchronized long hopedFor(long bytes, long limit, long now) {
    double floor = Math.min(rate, bestRate);
    double faded = floor + (rate - floor) * Math.pow(0.5, (double) (now - learntAt) / halfLife);
    return expected(bytes) <= limit ? expected(bytes) : (long) (faded * bytes);
  }

  /** With the fixed part, which a budget can neglect but a person would notice is missing. */
  public synchronized Duration announced(long bytes) {
    return Duration.ofNanos(Math.max(expected(bytes), nanosOfSmallHeap));
  }

  /** Returns {@code nanos}. */
  public synchronized long learn(long nanos, long bytes, long now) {
    if (bytes >= TELLING_BYTES) {
      rate = (double) nanos / bytes;
    } else {
      nanosOfSmallHeap = nanos;
      rate = Math.min(rate, Math.max(bestRate, (double) nanos / Math.max(1, bytes)));
    }
    learntAt = now;
    halfLife = FIRST_HALF_LIFE;
    return nanos;
  }

  /** The walk was abandoned, so it would have taken longer. */
  public synchronized void learnFromFailure(long nanos, long bytes, long now) {
    rate = Math.max(rate, 2.0 * nanos / Math.max(TELLING_BYTES, bytes));
    learntAt = now;
    halfLife = Math.min(LONGEST_HALF_LIFE, 2 * halfLife);
  }
}
