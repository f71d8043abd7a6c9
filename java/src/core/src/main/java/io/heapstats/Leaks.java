package io.heapstats;

import io.heapstats.internal.Native;
import io.heapstats.internal.NativeGraph;
import io.heapstats.internal.Text;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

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
  private static final int SHOWN_PATHS = 5;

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
    boolean isWeak = Objects.requireNonNull(reference, "reference") instanceof WeakReference;
    String caveat = "";
    // Somebody may take it from a weak reference between the graph and the collection.
    for (int round = 0; round < 2 && !isCleared(reference); round++) {
      try (HeapGraph graph = HeapGraph.of(reference, options)) {
        Optional<LeakTrace> trace = graph.holderOfSubject();
        boolean isHeld =
            trace.isPresent()
                ? trace.get().root().kind().compareTo(LeakRoot.Kind.FINALIZER) < 0
                : options.ignoresAny() && graph.hasSubject() && graph.retainedBytesOfSubject() > 0;
        caveat = graph.blindSpots().orElse("");
        // Where the graph may have missed a holder, only a collection proves that there is none.
        boolean needsProof = !caveat.isEmpty() && !trace.isPresent() && graph.hasSubject();
        if (isHeld || !(isWeak || (needsProof && reference instanceof PhantomReference))) {
          return trace;
        }
      }
      if (!Collector.collect()) {
        if (caveat.isEmpty()) {
          return Optional.empty();
        }
        throw new HeapStatsException(
            "No holder is in sight, but the collector ran no collection to prove that there is"
                + " none. Remove -XX:+DisableExplicitGC. "
                + caveat);
      }
    }
    Object survivor = reference.get();
    if (survivor == null && (isWeak || isPhantomGone(reference))) {
      return Optional.empty();
    }
    String type = survivor == null ? "The object" : survivor.getClass().getTypeName();
    return Optional.of(Findings.unknown(type, caveat));
  }

  /** JDK 8 leaves the referent in a phantom reference, so there only its queue tells. */
  @SuppressWarnings("deprecation") // Its successor needs JDK 16.
  private static boolean isPhantomGone(Reference<?> reference) {
    long tracker = Native.openTracker(Leaks.class);
    try {
      return reference.isEnqueued() || !Native.trackReferent(tracker, reference);
    } finally {
      Native.closeTracker(tracker);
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
    if (!isCleared(Objects.requireNonNull(reference, "reference"))) {
      Collector.await(options.timeout, isLast -> whyAlive(reference, options, isLast));
    }
  }

  private static Optional<String> whyAlive(
      Reference<?> reference, LeakOptions options, boolean isLast) {
    boolean isKnownAlive =
        Collector.collect() && reference instanceof WeakReference && !options.ignoresAny();
    if (isCleared(reference) || (isKnownAlive && !isLast)) {
      return isCleared(reference) ? Optional.empty() : Optional.of("");
    }
    try {
      return explain(reference, options).map(LeakTrace::toString);
    } catch (HeapStatsException refusal) {
      if (!isKnownAlive) {
        throw refusal;
      }
      return Optional.of("The object is still alive, and has no trace. " + refusal.getMessage());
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
    if (type.isArray() || type.isPrimitive()) {
      throw new IllegalArgumentException(type.getTypeName() + " is no class or interface.");
    }
    Collector.await(
        options.timeout,
        isLast -> {
          Optional<String> complaint = whoHolds(type, options);
          return complaint.isPresent() && Collector.collect() ? whoHolds(type, options) : complaint;
        });
  }

  private static Optional<String> whoHolds(Class<?> type, LeakOptions options) {
    try (HeapGraph graph = HeapGraph.of(null, options)) {
      List<LeakTrace> paths = graph.paths(NativeGraph.SUBTYPES, type);
      if (!paths.isEmpty()) {
        String shown =
            paths.stream()
                .limit(SHOWN_PATHS)
                .map(LeakTrace::toString)
                .collect(Collectors.joining("\n\n"));
        return Optional.of(shown + Text.more(paths.size() - SHOWN_PATHS));
      }
      Optional<String> blindSpots = graph.blindSpots();
      // A snapshot counts what the collector keeps, whether a graph can see its holder or not.
      long unseen =
          blindSpots.isPresent()
              ? HeapStats.snapshot().instancesOfSubtypes(type) - graph.instancesOfSubtypes(type)
              : 0;
      String what = Text.count(unseen, "instance") + " of " + Text.printable(type.getTypeName());
      return blindSpots
          .filter(it -> unseen > 0)
          .map(it -> what + " survived a collection, with no holder in sight. " + it);
    }
  }

  /**
   * Checks {@link HeapStats#retainedBytes}.
   *
   * @throws AssertionError if {@code object} retains more; the message has its size and its trace
   */
  public static void assertRetainsAtMost(Object object, long bytes) {
    Function<HeapGraph, Optional<String>> complaint =
        graph -> {
          long retained = graph.retainedBytesOfSubject();
          String trace =
              retained > bytes
                  ? graph.holderOfSubject().map(it -> it.path.lines(LeakPath.NOWHERE)).orElse("")
                  : "";
          String text =
              Text.format(
                  "%s retains %,d bytes, and the limit is %,d.\n\n%s",
                  Text.printable(object.getClass().getTypeName()), retained, bytes, trace);
          return retained > bytes ? Optional.of(text) : Optional.empty();
        };
    HeapGraph.about(object, complaint).ifPresent(Leaks::fail);
  }

  /**
   * Repeats {@code action}, at least 320 times, and checks that the heap does not keep growing with
   * it. A cache that fills up, lazy initialization, a sawtooth and one large step are no growth.
   *
   * @throws AssertionError if it does; the message names what grows and who holds it
   */
  public static void assertNoGrowth(ThrowingRunnable action) {
    GrowthCheck.run(action, LeakOptions.defaults());
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable)}, with counts of runs and holders to ignore. */
  public static void assertNoGrowth(ThrowingRunnable action, LeakOptions options) {
    GrowthCheck.run(action, options);
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable)}. */
  public static void assertNoGrowth(Runnable action) {
    GrowthCheck.run(action, LeakOptions.defaults());
  }

  /** As {@link #assertNoGrowth(ThrowingRunnable, LeakOptions)}. */
  public static void assertNoGrowth(Runnable action, LeakOptions options) {
    GrowthCheck.run(action, options);
  }

  /**
   * Only a weak reference can be asked: a phantom one hides its referent, and a soft one keeps it.
   */
  private static boolean isCleared(Reference<?> reference) {
    return reference instanceof WeakReference && reference.get() == null;
  }

  static void fail(String message) {
    throw new AssertionError(message);
  }

  @SuppressWarnings("unchecked") // The cast is what lets a checked exception through.
  static <T extends Throwable> Error unchecked(Throwable thrown) throws T {
    throw (T) thrown;
  }
}
