package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.text.ClassNames;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@link PilePatterns} ask of a path that leads through a {@link Place}. */
final class PileSearch {
  /** So many like threads are more than most applications have by design in one place. */
  private static final int MANY_THREADS = 8;

  private static final int LONG_CHAIN = 100;

  final Root root;
  final Place place;

  /** The position of the step that leads to the place, or {@link LeakPath#ROOT}. */
  final int holder;

  /** That of the step whose field names it, or {@link LeakPath#ROOT}. */
  final int named;

  /** That of the step into its collection if it has one, and otherwise the holder's. */
  final int marked;

  /** Whether it is the entries of collections or arrays. */
  final boolean isInCollection;

  private final List<Hop> hops;
  private final List<Step> steps;

  PileSearch(Root root, List<Hop> hops, List<Step> steps, Place place) {
    this.root = root;
    this.hops = hops;
    this.steps = steps;
    this.place = place;
    int step = LeakPath.ROOT;
    int covered = 0;
    while (covered < place.hop && step + 1 < steps.size()) {
      covered += steps.get(++step).hops.size();
    }
    holder = step;
    named = namingStep();
    // One step may go through the place and on to an entry.
    boolean isPassed = covered > place.hop && holder >= 0 && steps.get(holder).isInCollection();
    isInCollection =
        isPassed
            || steps.stream()
                .skip(holder + 1L)
                .anyMatch(it -> it.isInCollection() || it.end().via == Via.ELEMENT);
    marked = isInCollection && !isPassed ? stepToEntry() : holder;
  }

  /** A collection that is not the JDK's takes several steps, and the last is to an entry. */
  private int stepToEntry() {
    int step = holder + 1;
    while (!steps.get(step).isInCollection()
        && step + 1 < steps.size()
        && !steps.get(step + 1).leadsToLoader()) {
      step++;
    }
    return step;
  }

  /** The JDK's objects are best known by the application's field that has them. */
  private int namingStep() {
    int nearest = LeakPath.ROOT;
    for (int i = holder; i >= 0; i--) {
      Step step = steps.get(i);
      if (step.kind == Step.Kind.VIRTUAL_STACK && nearest < 0) {
        return i;
      } else if (!step.field.isEmpty()) {
        if (ClassNames.isApplications(step.field)
            || step.end().isStatic
            || step.kind != Step.Kind.PLAIN
            || (Jdk.LOADER_TYPES.contains(step.end().owner)
                && (i == holder || !step.leadsToLoader()))) {
          return i;
        }
        nearest = Math.max(nearest, i);
      }
      if (step.leadsToLoader() && nearest >= 0) {
        break;
      }
    }
    return nearest;
  }

  Optional<String> field() {
    String field = place.field != null ? place.field : named < 0 ? "" : steps.get(named).field;
    return Optional.of(field).filter(it -> !it.isEmpty());
  }

  Hop end() {
    return hops.get(hops.size() - 1);
  }

  /** Whether any hop from the field that names it on passes {@code test}. */
  boolean has(Predicate<Hop> test) {
    return stepsFromField().flatMap(step -> step.hops.stream()).anyMatch(test);
  }

  boolean has(Step.Kind kind) {
    return stepsFromField().anyMatch(step -> step.kind == kind);
  }

  private Stream<Step> stepsFromField() {
    return steps.stream().skip(Math.max(0, named));
  }

  /** Whether the class of any object from its field to its collection's parts passes the test. */
  boolean isMadeOf(Predicate<String> test) {
    return has(hop -> hop != end() && test.test(hop.type));
  }

  /** Whether it is many objects of one class, of which the field has only the first. */
  boolean isChain() {
    return !isInCollection
        && holder >= 0
        && holder == steps.size() - 1
        && steps.get(holder).kind == Step.Kind.PLAIN
        && place.instancesOf(end().type) >= LONG_CHAIN;
  }

  /** Whether it is what the JVM keeps for all classes together, or for itself. */
  boolean isTheJvms() {
    boolean isOfLoader =
        holder == 0 && Jdk.LOADER_OF_CLASS_FIELDS.contains(steps.get(0).field) && !isOfLoaders();
    return (holder == LeakPath.ROOT || isOfLoader)
        && (root.kind == RootKind.CLASS || root.kind == RootKind.JVM);
  }

  boolean isSoft() {
    return hops.stream().anyMatch(hop -> hop.via == Via.SOFT);
  }

  /** Whether it is many platform threads that have one name but for its numbers. */
  boolean isOfThreads() {
    return root.thread != null && place.threads >= MANY_THREADS;
  }

  boolean isOfLoaders() {
    return (end().loader != null || end().via == Via.LOADER) && place.instancesOf(end().type) > 1;
  }

  boolean isOfVirtualThreads() {
    return has(
        hop ->
            Jdk.VIRTUAL_THREADS.contains(hop.type) && place.instancesOf(hop.type) >= MANY_THREADS);
  }

  /**
   * Whether its collection has entries of that class, and is the application's subclass of the
   * JDK's.
   */
  boolean isSubclassWith(String entryType) {
    return has(hop -> hop.type.equals(entryType))
        && IntStream.range(1, hops.size())
            .anyMatch(
                i ->
                    i > place.hop
                        && hops.get(i - 1).isApplicationClass()
                        && CollectionStep.startsAt(hops.get(i)));
  }
}
