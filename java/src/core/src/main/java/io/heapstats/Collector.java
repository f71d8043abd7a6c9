package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import io.heapstats.internal.NativeGraph;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Collects, and gives clean-up on other threads its time. */
final class Collector {
  private static final long FIRST_WAIT = TimeUnit.MILLISECONDS.toNanos(5);
  private static final long LONGEST_WAIT = TimeUnit.MILLISECONDS.toNanos(500);

  private Collector() {}

  interface Check {
    /** What is wrong, if anything. Only the last one is shown. */
    Optional<String> complaint(boolean isLast);
  }

  /** Runs a collection of the whole heap; false if the collector does none. */
  static boolean collect() {
    Core core = Core.start();
    // Only through the hooks does Shenandoah run one under any flags, and keep every soft
    // reference.
    if (Native.collector().equals("Shenandoah") && !core.whyNotHooks().isPresent()) {
      return HeapStats.snapshot(SnapshotOptions.marked()).collection().isPresent();
    }
    return NativeGraph.collect()
        || (!core.whyNotHooks().isPresent()
            && HeapStats.snapshot(SnapshotOptions.marked()).collection().isPresent());
  }

  /** Waits until {@code check} passes, and fails with its complaint when the time is up. */
  static void await(Duration timeout, Check check) {
    long start = System.nanoTime();
    for (long wait = FIRST_WAIT; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      Duration left = timeout.minusNanos(System.nanoTime() - start);
      boolean isLast = left.isNegative() || Thread.currentThread().isInterrupted();
      Optional<String> complaint = check.complaint(isLast);
      if (isLast || !complaint.isPresent()) {
        complaint.ifPresent(Leaks::fail);
        return;
      }
      sleep(left.compareTo(Duration.ofNanos(wait)) > 0 ? wait : left.toNanos());
    }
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
