package io.heapstats;

import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.Rise;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** A class whose live bytes keep rising. A cache that is still filling is one too. */
public final class Growth {
  final Rise rise;
  private final ClassInfo info;
  private final Holders holders;
  private final List<AllocationSite> sites;

  Growth(ClassInfo info, Rise rise, Holders holders, List<AllocationSite> sites) {
    this.info = info;
    this.rise = rise;
    this.holders = holders;
    this.sites = Collections.unmodifiableList(sites);
  }

  /** The class. */
  public ClassInfo info() {
    return info;
  }

  /** The median rate. */
  public long bytesPerMinute() {
    return rise.perMinute;
  }

  /** What it has gained since it began to grow. */
  public long bytesGained() {
    return rise.gained;
  }

  /** For how long it has grown. */
  public Duration duration() {
    return Duration.ofMillis(rise.millis);
  }

  /**
   * Who holds what has grown, in words, most likely first: the {@link #traces()}, or else the
   * classes that refer to it, up to one of the application's. Empty until the pause budget has
   * allowed a look.
   */
  public List<String> holders() {
    return holders.texts;
  }

  /** The paths to what has grown, if the pause budget has allowed a graph. */
  public List<LeakTrace> traces() {
    return holders.traces;
  }

  /**
   * Where it was allocated, most bytes first. Empty on JDK 8 and generational ZGC, if no sample has
   * survived, and past the 24 classes that have gained most.
   */
  public List<AllocationSite> allocationSites() {
    return sites;
  }

  @Override
  public String toString() {
    return Text.format(
        "%s grows by %s a minute, and has gained %s in %s",
        info, Text.bytes(rise.perMinute), Text.bytes(rise.gained), Text.time(rise.millis));
  }
}
