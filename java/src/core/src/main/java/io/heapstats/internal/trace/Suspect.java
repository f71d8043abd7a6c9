package io.heapstats.internal.trace;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.util.List;

/** A place where memory piles up, and the classes with the most bytes in it. */
public final class Suspect {
  public final Trace trace;
  public final List<ClassCount> contents;

  public Suspect(Trace trace, List<ClassCount> contents) {
    this.trace = trace;
    this.contents = contents;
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
