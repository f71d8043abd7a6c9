package io.heapstats.internal.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** Aligned columns of printable text. */
public final class TextTable {
  /** One longer cell sticks out, and does not widen every row. */
  private static final int MAX_WIDTH = 80;

  private final int numberColumns;
  private final int[] widths;
  private final List<String[]> rows = new ArrayList<>();

  /** The first {@code numberColumns} columns are aligned to the right. */
  public TextTable(int numberColumns, String... headers) {
    this.numberColumns = numberColumns;
    this.widths = new int[headers.length];
    row(headers);
  }

  public void row(String... cells) {
    String[] printable = Arrays.stream(cells).map(Text::printable).toArray(String[]::new);
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(MAX_WIDTH, printable[i].length()));
    }
    rows.add(printable);
  }

  /** With no line end after the last row. */
  @Override
  public String toString() {
    StringJoiner lines = new StringJoiner("\n");
    for (String[] row : rows) {
      StringJoiner line = new StringJoiner("  ");
      int last = row[row.length - 1].isEmpty() ? row.length - 2 : row.length - 1;
      for (int i = 0; i <= last; i++) {
        String width = i < numberColumns ? "" + widths[i] : i < last ? "-" + widths[i] : "";
        line.add(Text.format("%" + width + "s", row[i]));
      }
      lines.add(line.toString());
    }
    return lines.toString();
  }
}
