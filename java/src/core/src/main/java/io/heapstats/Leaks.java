package io.heapstats;

import io.heapstats.internal.assertion.GrowthCheck;
import io.heapstats.internal.assertion.InstanceCheck;
import io.heapstats.internal.assertion.ReferenceCheck;
import io.heapstats.internal.assertion.SizeCheck;
import io.heapstats.internal.failure.Failure;
import java.lang.ref.Reference;
import java.util.Optional;

/**
 * Says who holds an object, and asserts that nobody does. It works from any test framework.
 *
 * <pre>{@code
 * WeakReference<ClassLoader> loader = runPlugin();
 * Leaks.assertCollected(loader);    // fails with the path from the root
 * }</pre>
 *
 * <p>The assertions force collections, whatever {@code -XX:+DisableExplicitGC} says. Each method
 * throws {@link HeapStatsException} where {@link HeapStats#graph()} does, unless it has seen a leak
 * without a graph.
 */
public final class Leaks {

  private Leaks() {}

  /**
   * Who holds the referent, other than {@code reference} itself. Empty only if it is gone or
   * collectable. A collection runs only if no holder is in sight.
   */
  public static Optional<LeakTrace> explain(Reference<?> reference) {
    return explain(reference, LeakOptions.defaults());
  }

  /** As {@link #explain(Reference)}, and empty too if {@code options} ignore all its holders. */
  public static Optional<LeakTrace> explain(Reference<?> reference, LeakOptions options) {
    try {
      return ReferenceCheck.explain(reference, options.exclusions).map(LeakTrace::new);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Waits up to five seconds for the referent to go.
   *
   * @throws AssertionError if it stays; the message is its trace
   */
  public static void assertCollected(Reference<?> reference) {
    assertCollected(reference, LeakOptions.defaults());
  }

  /** As {@link #assertCollected(Reference)}, with a timeout and holders to ignore. */
  public static void assertCollected(Reference<?> reference, LeakOptions options) {
    try {
      ReferenceCheck.assertCollected(reference, options.exclusions, options.timeout);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Waits up to five seconds for all instances of {@code type} and of its subtypes to go.
   *
   * @throws AssertionError if some stay; the message has their traces
   */
  public static void assertNoInstances(Class<?> type) {
    assertNoInstances(type, LeakOptions.defaults());
  }

  /** As {@link #assertNoInstances(Class)}, with a timeout and holders to ignore. */
  public static void assertNoInstances(Class<?> type, LeakOptions options) {
    try {
      InstanceCheck.assertNoInstances(type, options.exclusions, options.timeout);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Checks {@link HeapStats#retainedBytes}.
   *
   * @throws AssertionError if {@code object} retains more; the message has its size and its trace
   */
  public static void assertRetainsAtMost(Object object, long bytes) {
    try {
      SizeCheck.assertRetainsAtMost(object, bytes);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Repeats {@code action}, at least 320 times, and checks that the heap does not keep growing with
   * it. A cache that fills up, lazy initialization, a sawtooth and one large step are no growth.
   *
   * @throws AssertionError if it does; the message names what grows and who holds it
   */
  public static void assertNoGrowth(ThrowingRunnable action) {
    assertNoGrowth(action, LeakOptions.defaults());
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable)}, with counts of runs and holders to ignore. */
  public static void assertNoGrowth(ThrowingRunnable action, LeakOptions options) {
    assertNoGrowth((Runnable) action, options);
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable)}. */
  public static void assertNoGrowth(Runnable action) {
    assertNoGrowth(action, LeakOptions.defaults());
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable, LeakOptions)}. */
  public static void assertNoGrowth(Runnable action, LeakOptions options) {
    try {
      GrowthCheck.run(action, options.exclusions, options.warmUp, options.runs);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  @SuppressWarnings("unchecked") // The cast is what lets a checked exception through.
  static <T extends Throwable> Error unchecked(Throwable thrown) throws T {
    throw (T) thrown;
  }
}
