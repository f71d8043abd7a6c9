package io.heapstats.internal.growth;

import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.trace.RootKind;
import io.heapstats.internal.trace.Suspect;
import io.heapstats.internal.trace.Trace;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Says whom an alert is to name. That is the holder which has gained most since the first of some
 * profiles, because the largest is often a healthy cache. Only where none has gained is it the
 * largest.
 */
public final class Culprits {
  public static final Culprits UNKNOWN = new Culprits(Collections.emptyList());

  private final List<Pile> piles;

  /** What a pile has gained of something since a moment. */
  private interface Measure {
    long of(Pile pile, int since);
  }

  private Culprits(List<Pile> piles) {
    this.piles = piles;
  }

  public Culprits(Attribution profiles) {
    this(profiles.all());
  }

  public Optional<Suspect> ofHeap() {
    return gainerOrLargest(Pile::strongGain, Ledger.LEAST_GAIN);
  }

  /**
   * A profile knows no class for what lies on its lightest paths. If that is nearly all of this
   * class, the holder of the heap says more than one that has a few of its instances.
   */
  public Optional<Suspect> ofClass(HeapClass type) {
    boolean isInSight = most(bytesOf(type), Pile.EVER, Ledger.LEAST_GAIN).isPresent();
    return isInSight ? gainerOrLargest(bytesOf(type), Ledger.LEAST_GAIN) : ofHeap();
  }

  /** Empty unless some holder has gained instances of that class. */
  public Optional<Suspect> gainerOf(HeapClass type) {
    return most(bytesOf(type), 0, Ledger.LEAST_GAIN);
  }

  /**
   * Empty unless some holder has more instances of that class than it had, however small they are.
   */
  public Optional<Trace> gainerOfInstances(String className) {
    ToLongFunction<Pile> gain = pile -> sum(pile, 0, className, row -> row.instances);
    return piles.stream()
        .filter(pile -> gain.applyAsLong(pile) > 0)
        .max(Comparator.comparingLong(gain))
        .map(pile -> pile.trace(0));
  }

  /** The holder of the classes that fill metaspace. Empty if they are never unloaded anyway. */
  public Optional<Suspect> ofLoadedClasses() {
    Measure classes =
        (pile, since) -> sum(pile, since, Class.class.getName(), row -> row.instances);
    return gainerOrLargest(classes, 1)
        .filter(
            it -> it.trace.path.root.kind != RootKind.CLASS || it.trace.path.field().isPresent());
  }

  private static Measure bytesOf(HeapClass type) {
    return (pile, since) -> sum(pile, since, type.name, row -> row.bytes);
  }

  private static long sum(
      Pile pile, int since, String className, ToLongFunction<ClassCount> figure) {
    return pile.classes(since).stream()
        .filter(row -> row.type.name.equals(className))
        .mapToLong(figure)
        .sum();
  }

  private Optional<Suspect> gainerOrLargest(Measure measure, long leastGain) {
    Optional<Suspect> gainer = most(measure, 0, leastGain);
    return gainer.isPresent() ? gainer : most(measure, Pile.EVER, 1);
  }

  private Optional<Suspect> most(Measure measure, int since, long least) {
    return piles.stream()
        .filter(pile -> measure.of(pile, since) >= least)
        .sorted(Comparator.comparingLong(pile -> -measure.of(pile, since)))
        .filter(pile -> !pile.isOwn(since))
        .findFirst()
        .map(pile -> pile.suspect(since));
  }
}
