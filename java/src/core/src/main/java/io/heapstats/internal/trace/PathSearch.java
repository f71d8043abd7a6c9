package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

  /**
   * The step through the holder's collection or the application's last; else the holder or the
   * root.
   */
  private int start = LeakPath.ROOT;

  /** The step through the field in which a profile has found memory to pile up, if any. */
  final int holder;

  /** {@code holderField} is as for {@link LeakPath}. */
  PathSearch(Root root, List<Hop> hops, List<Step> steps, @Nullable String holderField) {
    this.root = root;
    this.hops = hops;
    this.steps = steps;
    holder =
        IntStream.range(0, steps.size())
            .filter(i -> !steps.get(i).field.isEmpty() && steps.get(i).field.equals(holderField))
            .max()
            .orElse(LeakPath.NOWHERE);
    for (int i = 1; i < steps.size(); i++) {
      Step before = steps.get(i - 1);
      boolean isOwn = holder >= 0 ? i - 1 == holder : before.end().isApplicationField();
      if (isOwn && steps.get(i).isInCollection()) {
        start = i;
      }
    }
    start = Math.max(start, holder);
  }

  /** Where a field is known to be the holder, only a root that is about to let go matters. */
  int rootIs(RootKind kind) {
    return root.kind == kind && (holder < 0 || !kind.isLasting())
        ? LeakPath.ROOT
        : LeakPath.NOWHERE;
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

  /** The application's last collection, with the field that has it. */
  int collection(BiPredicate<Hop, Step> test) {
    boolean found =
        start > 0
            && steps.get(start).isInCollection()
            && test.test(steps.get(start - 1).end(), steps.get(start));
    return found ? start : LeakPath.NOWHERE;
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
