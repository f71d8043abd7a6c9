package io.heapstats.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A command's result, before it has a format. Columns of {@code Long}s come first. */
final class Report {
  /** Of the list of rows, in JSON. */
  final String name;

  final List<String> columns;
  final List<List<Object>> rows = new ArrayList<>();

  /** For JSON. People get the headline. */
  final Map<String, Object> facts = new LinkedHashMap<>();

  String headline = "";
  boolean isSigned;

  /** Whether people get just the last column, as paragraphs. */
  boolean isProse;

  int omitted;

  Report(String name, String... columns) {
    this.name = name;
    this.columns = Arrays.asList(columns);
  }

  void add(Object... cells) {
    rows.add(Arrays.asList(cells));
  }

  void keepFirst(int count) {
    omitted = Math.max(0, rows.size() - count);
    rows.subList(rows.size() - omitted, rows.size()).clear();
  }
}
