package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What {@link LeakPatterns} ask of a path. Each answer is the position of a step, or {@link
 * LeakPath#ROOT} or {@link LeakPath#NOWHERE}.
 *
 * <p>Much of an application hangs from a thread or a shutdown hook by right. So all that comes
 * before the application's last collection is passed over.
 */
final class PathSearch {
  private final Root root;
  private final List<Hop> hops;
  private final List<Step> steps;

  /** The step that the questions begin at, or the root. */
  private final int start;

  /** The step through the collection that has it, if there is one. */
  private final int collection;

  /** For the path to one object. */
  PathSearch(Root root, List<Hop> hops, List<Step> steps) {
    this.root = root;
    this.hops = hops;
    this.steps = steps;
    start =
        IntStream.range(1, steps.size())
            .filter(
                i -> steps.get(i - 1).end().isApplicationField() && steps.get(i).isInCollection())
            .max()
            .orElse(LeakPath.ROOT);
    collection = start;
  }

  /** For a path through a pile. All that comes before its field is passed over. */
  PathSearch(Root root, List<Hop> hops, List<Step> steps, PileSearch pile) {
    this.root = root;
    this.hops = hops;
    this.steps = steps;
    start = pile.named;
    collection = pile.isInCollection ? pile.marked : LeakPath.ROOT;
  }

  int rootIs(RootKind kind) {
    return root.kind == kind ? LeakPath.ROOT : LeakPath.NOWHERE;
  }

  int step(Predicate<Step> test) {
    for (int i = Math.max(start, 0); i < steps.size(); i++) {
      if (test.test(steps.get(i))) {
        return i;
      }
    }
    return LeakPath.NOWHERE;
  }

  int hop(Predicate<Hop> test) {
    return step(step -> step.hops.stream().anyMatch(test));
  }

  /** The collection that has it, with the field that has that. */
  int collection(BiPredicate<Hop, Step> test) {
    boolean found =
        collection > 0 && test.test(steps.get(collection - 1).end(), steps.get(collection));
    return found ? collection : LeakPath.NOWHERE;
  }

  /** The value of a {@code WeakHashMap} whose entry passes {@code test}. */
  int weakEntry(Predicate<Hop> test) {
    return step(
        step ->
            Jdk.WEAK_MAP_VALUE_FIELDS.contains(step.end().field)
                && step.hops.size() > 1
                && test.test(step.hops.get(step.hops.size() - 2)));
  }

  /** A root that is a thread, or on its stack, if that or its task is of this class. */
  int threadOf(String type) {
    boolean found = hops.stream().limit(3).anyMatch(hop -> hop.type.equals(type));
    return found && root.thread != null && start < 0 ? LeakPath.ROOT : LeakPath.NOWHERE;
  }

  /** A field of the thread that is the root, on the way to a loader. */
  int threadKeeps(String field) {
    boolean found =
        root.kind == RootKind.THREAD && hops.size() > 1 && hops.get(1).field.equals(field);
    return found && start < 0 && isToLoader() ? 0 : LeakPath.NOWHERE;
  }

  /** The last step, if it is to a captured variable. */
  int capture() {
    return step(
        step -> step.end().isCapture() && step.end() == hops.get(hops.size() - 1) && !isToLoader());
  }

  private boolean isToLoader() {
    return hops.stream().anyMatch(hop -> hop.isInside && hop.loader != null);
  }
}
