package io.heapstats.internal.assertion;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Repeats a check, so that clean-up on other threads has its time. */
final class Patience {
  private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(500);

  private Patience() {}

  interface Check {
    /** What is wrong, if anything. Only the last one is shown. */
    Optional<String> complaint(boolean isLast);
  }

  /** Waits until {@code check} passes, and fails with its complaint when the time is up. */
  static void await(Duration timeout, Check check) {
    long start = System.nanoTime();
    for (long wait = FIRST_WAIT; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      Duration left = timeout.minusNanos(System.nanoTime() - start);
      boolean isLast = left.isNegative() || Thread.currentThread().isInterrupted();
      Optional<String> complaint = check.complaint(isLast);
      if (isLast || !complaint.isPresent()) {
        complaint.ifPresent(Patience::fail);
        return;
      }
      sleep(left.compareTo(Duration.ofNanos(wait)) > 0 ? wait : left.toNanos());
    }
  }

  private static void fail(String message) {
    throw new AssertionError(message);
  }

  /** An interrupt ends it, and stays set. */
  static void sleep(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
