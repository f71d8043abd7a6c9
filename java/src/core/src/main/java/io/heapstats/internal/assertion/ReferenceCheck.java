package io.heapstats.internal.assertion;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Exclusions;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.trace.Findings;
import io.heapstats.internal.trace.Trace;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** Finds out who holds the referent of a reference. */
public final class ReferenceCheck {
  private ReferenceCheck() {}

  /** Empty if it is gone or collectable, or all its holders are excluded. */
  public static Optional<Trace> explain(Reference<?> reference, Exclusions exclusions) {
    boolean isWeak = Objects.requireNonNull(reference, "reference") instanceof WeakReference;
    String caveat = "";
    // Somebody may take it from a weak reference between the graph and the collection.
    for (int round = 0; round < 2 && !isCleared(reference); round++) {
      try (Graph graph = Graph.of(reference, exclusions)) {
        Optional<Trace> trace = graph.holderOfSubject();
        boolean isHeld =
            trace.isPresent()
                ? trace.get().path.root.kind.isLasting()
                : !exclusions.isEmpty() && graph.hasSubject() && graph.retainedBytesOfSubject() > 0;
        caveat = graph.blindSpots().orElse("");
        // Where the graph may have missed a holder, only a collection proves that there is none.
        boolean needsProof = !caveat.isEmpty() && !trace.isPresent() && graph.hasSubject();
        if (isHeld || !(isWeak || (needsProof && reference instanceof PhantomReference))) {
          return trace;
        }
      }
      if (!ForcedCollection.run()) {
        if (caveat.isEmpty()) {
          return Optional.empty();
        }
        throw new Failure(
            Failure.Kind.NO_COLLECTION,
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
    long tracker = Native.openTracker(ReferenceCheck.class);
    try {
      return reference.isEnqueued() || !Native.trackReferent(tracker, reference);
    } finally {
      Native.closeTracker(tracker);
    }
  }

  /** Throws an {@code AssertionError} with its trace, unless it goes within that time. */
  public static void assertCollected(
      Reference<?> reference, Exclusions exclusions, Duration timeout) {
    if (!isCleared(Objects.requireNonNull(reference, "reference"))) {
      Patience.await(timeout, isLast -> whyAlive(reference, exclusions, isLast));
    }
  }

  private static Optional<String> whyAlive(
      Reference<?> reference, Exclusions exclusions, boolean isLast) {
    boolean isKnownAlive =
        ForcedCollection.run() && reference instanceof WeakReference && exclusions.isEmpty();
    if (isCleared(reference) || (isKnownAlive && !isLast)) {
      return isCleared(reference) ? Optional.empty() : Optional.of("");
    }
    try {
      return explain(reference, exclusions).map(Trace::toString);
    } catch (Failure refusal) {
      if (!isKnownAlive) {
        throw refusal;
      }
      return Optional.of("The object is still alive, and has no trace. " + refusal.getMessage());
    }
  }

  /**
   * Only a weak reference can be asked: a phantom one hides its referent, and a soft one keeps it.
   */
  private static boolean isCleared(Reference<?> reference) {
    return reference instanceof WeakReference && reference.get() == null;
  }
}
