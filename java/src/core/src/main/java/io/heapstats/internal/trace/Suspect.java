package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.util.List;

/** A place where memory piles up, and the classes with the most bytes in it. */
public final class Suspect {
  private static final int SHOWN_CLASSES = 5;

  public final Trace trace;
  public final List<ClassCount> contents;

  public Suspect(Trace trace, List<ClassCount> contents) {
    this.trace = trace;
    this.contents = Messages.list(Math.min(SHOWN_CLASSES, contents.size()), contents::get);
  }

  /** See {@link Trace#neutral}. */
  public Suspect neutral() {
    return new Suspect(trace.neutral(), contents);
  }

  /** See {@link Trace#asLeak}. */
  public Suspect asLeak() {
    return new Suspect(trace.asLeak(), contents);
  }

  @Override
  public String toString() {
    TextTable table = new TextTable(2, "bytes", "instances", "in it");
    for (ClassCount row : contents) {
      table.row(
          Text.format("%,d", row.bytes), Text.format("%,d", row.instances), row.type.displayName());
    }
    return trace + "\n\n" + table;
  }
}
