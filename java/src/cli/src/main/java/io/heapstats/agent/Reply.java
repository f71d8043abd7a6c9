package io.heapstats.agent;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** What an agent has to say: facts by their names, and rows of cells. It travels as properties. */
public final class Reply {
  final Properties cells;

  private int rowCount;

  public Reply() {
    this(new Properties());
  }

  public Reply(Properties cells) {
    this.cells = cells;
  }

  void put(String name, Object fact) {
    cells.setProperty(name, fact.toString());
  }

  void addRow(Object... row) {
    for (int column = 0; column < row.length; column++) {
      put(rowCount + "." + column, row[column]);
    }
    rowCount++;
  }

  /** Empty if the agent has not given it. */
  public String text(String name) {
    return cells.getProperty(name, "");
  }

  /** What people are told beside the result. */
  public String note() {
    return text("note");
  }

  public List<List<String>> rows() {
    List<List<String>> rows = new ArrayList<>();
    while (cells.containsKey(rows.size() + ".0")) {
      List<String> row = new ArrayList<>();
      while (cells.containsKey(rows.size() + "." + row.size())) {
        row.add(text(rows.size() + "." + row.size()));
      }
      rows.add(row);
    }
    return rows;
  }
}
