package io.heapstats;

import io.heapstats.internal.Text;
import io.heapstats.internal.TextTable;
import java.util.Collections;
import java.util.List;

/** A place where memory piles up: one object, or several at the ends of like paths. */
public final class LeakSuspect {
  private final LeakTrace trace;
  private final List<ClassStats> contents;

  LeakSuspect(LeakTrace trace, List<ClassStats> contents) {
    this.trace = trace;
    this.contents = Collections.unmodifiableList(contents);
  }

  /** What would be freed with it. */
  public long retainedBytes() {
    return trace.retainedBytes();
  }

  /** Who holds it. */
  public LeakTrace trace() {
    return trace;
  }

  /** The five classes with the most bytes in it. */
  public List<ClassStats> contents() {
    return contents;
  }

  @Override
  public String toString() {
    TextTable table = new TextTable(2, "bytes", "instances", "in it");
    for (ClassStats row : contents) {
      table.row(
          Text.format("%,d", row.bytes()),
          Text.format("%,d", row.instances()),
          row.info().displayName());
    }
    return trace + "\n\n" + table;
  }
}
