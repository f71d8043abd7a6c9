package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A holder whose bytes keep rising, so each leak is one of these. A cache that is still filling is
 * one too. Where no profile can name a holder, there is one for each class that keeps growing.
 */
public final class Growth {
  private final Growing growth;
  private final List<LeakTrace> traces;
  private final List<AllocationSite> sites;

  Growth(Growing growth) {
    this.growth = growth;
    traces = Messages.map(growth.traces, LeakTrace::new);
    sites = Messages.map(growth.sites, AllocationSite::new);
  }

  /** The holder's {@link Holding#name()}, or the name of the class if it is about a class. */
  public String name() {
    return growth.holder == null ? growth.type.displayName() : growth.holder;
  }

  /** The field that holds what has grown, as {@code com.shop.Cache.orders}, if that is known. */
  public Optional<String> field() {
    return traces.stream().findFirst().flatMap(LeakTrace::field);
  }

  /** Of the application's classes in it the one that has gained most, or else of the JDK's. */
  public ClassInfo info() {
    return new ClassInfo(growth.type);
  }

  /** The eight classes in it that have gained most. Instances are counted only for a holder. */
  public List<ClassDelta> classes() {
    return Messages.map(growth.classes, ClassDelta::of);
  }

  /** The median rate since it began to grow. */
  public long bytesPerMinute() {
    return growth.rise.perMinute;
  }

  /** What it has gained since it began to grow. */
  public long bytesGained() {
    return growth.rise.gained;
  }

  /** For how long it has grown. */
  public Duration duration() {
    return Duration.ofMillis(growth.rise.millis);
  }

  /**
   * Who holds what has grown, in words: the {@link #traces()}, or else the classes that refer to
   * it, up to one of the application's. Empty until the pause budget has allowed a look.
   */
  public List<String> holders() {
    return growth.texts;
  }

  /** The path to what has grown, if the pause budget has allowed profiles. */
  public List<LeakTrace> traces() {
    return traces;
  }

  /**
   * Where it was allocated, most bytes first. For a holder, only the samples count that were
   * reached through it. Empty if no sample has survived, and where {@link
   * HeapMonitor#limitations()} says that there are none, as on JDK 8.
   */
  public List<AllocationSite> allocationSites() {
    return sites;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Growth && growth.equals(((Growth) other).growth);
  }

  @Override
  public int hashCode() {
    return growth.hashCode();
  }

  @Override
  public String toString() {
    return Text.format(
        "%s grows by %s a minute, and has gained %s in %s",
        growth.holder == null ? growth.type : Text.printable(growth.holder),
        Text.bytes(growth.rise.perMinute),
        Text.bytes(growth.rise.gained),
        Text.time(growth.rise.millis));
  }
}
