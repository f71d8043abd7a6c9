package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.text.Text;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A field in which memory piles up, or a root such as a local variable. In a {@link ProfileDiff}
 * its numbers are what has been gained, and negative if something was lost.
 */
public final class Holding {
  private final Pile pile;
  private final int since;

  Holding(Pile pile, int since) {
    this.pile = pile;
    this.since = since;
  }

  /** The {@link #field()}, or else the root in words. It is the same in each JVM. */
  public String name() {
    return pile.name;
  }

  /** As {@code com.shop.Cache.orders}. Empty if the root itself is the holder. */
  public Optional<String> field() {
    return pile.field();
  }

  /** The bytes of its objects. What piles up in a field further on is not among them. */
  public long bytes() {
    return pile.gain(since);
  }

  /** How many objects it has, with the collection's own parts. */
  public long instances() {
    return pile.instancesGained(since);
  }

  /** The classes of its objects, most bytes first. Those on very light paths are left out. */
  public List<ClassDelta> classes() {
    return Messages.map(pile.classes(since), ClassDelta::of);
  }

  /**
   * The path that has reached most of it. The trace's {@link LeakTrace#retainedBytes()} are all
   * that the holding has, of which other holders may keep a part alive too.
   */
  public LeakTrace trace() {
    return new LeakTrace(pile.trace(since).neutral());
  }

  /**
   * Where its objects were allocated, most bytes first. It is known from the samples of a running
   * {@link HeapMonitor}, and empty without one.
   */
  public List<AllocationSite> allocationSites() {
    return Messages.map(pile.sites(), AllocationSite::new);
  }

  /** The class that has most of its bytes or of its change; empty if none is known. */
  String mainClass() {
    return pile.classes(since).stream()
        .max(Comparator.comparingLong(row -> Math.abs(row.bytes)))
        .map(row -> row.type.displayName())
        .orElse("");
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Holding && figures().equals(((Holding) other).figures());
  }

  @Override
  public int hashCode() {
    return figures().hashCode();
  }

  private List<Object> figures() {
    return Arrays.asList(name(), bytes(), instances());
  }

  @Override
  public String toString() {
    return Text.format(
        since == Pile.EVER ? "%s: %,d instances, %,d bytes" : "%s: %+,d instances, %+,d bytes",
        Text.printable(name()),
        instances(),
        bytes());
  }
}
