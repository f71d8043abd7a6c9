package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.GrowingClass;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A class whose live bytes keep rising. A cache that is still filling is one too. */
public final class Growth {
  private final GrowingClass growth;
  private final List<LeakTrace> traces;
  private final List<AllocationSite> sites;

  Growth(GrowingClass growth) {
    this.growth = growth;
    traces = Messages.map(growth.holders.traces, LeakTrace::new);
    sites = Messages.map(growth.sites, AllocationSite::new);
  }

  /** The class. */
  public ClassInfo info() {
    return new ClassInfo(growth.type);
  }

  /** The median rate. */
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
   * Who holds what has grown, in words, most likely first: the {@link #traces()}, or else the
   * classes that refer to it, up to one of the application's. Empty until the pause budget has
   * allowed a look.
   */
  public List<String> holders() {
    return growth.holders.texts;
  }

  /** The paths to what has grown, if the pause budget has allowed a graph. */
  public List<LeakTrace> traces() {
    return traces;
  }

  /**
   * Where it was allocated, most bytes first. Empty on JDK 8 and generational ZGC, if no sample has
   * survived, and past the 24 classes that have gained most.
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
        growth.type,
        Text.bytes(growth.rise.perMinute),
        Text.bytes(growth.rise.gained),
        Text.time(growth.rise.millis));
  }
}
