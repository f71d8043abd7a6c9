package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.trace.Suspect;
import java.util.List;

/** A place where memory piles up: one object, or several at the ends of like paths. */
public final class LeakSuspect {
  private final Suspect suspect;
  private final LeakTrace trace;

  LeakSuspect(Suspect suspect) {
    this.suspect = suspect;
    trace = new LeakTrace(suspect.trace);
  }

  /** What would be freed if its holder let go, and with it the trace's other holders. */
  public long retainedBytes() {
    return trace.retainedBytes();
  }

  /** Who holds it. */
  public LeakTrace trace() {
    return trace;
  }

  /** The five classes with the most bytes in it. */
  public List<ClassStats> contents() {
    return Messages.map(suspect.contents, ClassStats::new);
  }

  @Override
  public String toString() {
    return suspect.toString();
  }
}
