package io.heapstats.cli;

import io.heapstats.Engine;
import io.heapstats.Scope;
import io.heapstats.agent.Reply;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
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

  /** Paragraphs that people get before the headline. */
  String lead = "";

  boolean isSigned;

  /** Whether people get just the last column, as paragraphs. */
  boolean isProse;

  /** Whether the last column is a trace. People get the first few of those below the table. */
  boolean hasTraces;

  int shownTraces;

  int omitted;

  Report(String name, String... columns) {
    this.name = name;
    this.columns = new ArrayList<>(Arrays.asList(columns));
  }

  /** With the rows of a graph's reply, whose first so many cells are numbers. */
  static Report of(Reply reply, int numbers, String name, String... columns) {
    Report report = new Report(name, columns);
    for (List<String> row : reply.rows()) {
      report.rows.add(
          Messages.list(row.size(), i -> i < numbers ? Long.valueOf(row.get(i)) : row.get(i)));
    }
    report.facts.put("warnings", reply.text("warnings"));
    if (!reply.text("length").isEmpty()) {
      report.omitted =
          (int)
              Math.min(
                  Integer.MAX_VALUE, Long.parseLong(reply.text("length")) - report.rows.size());
    }
    return report;
  }

  /** Takes a column out. */
  void remove(String column) {
    int position = columns.indexOf(column);
    columns.remove(position);
    rows.replaceAll(row -> Messages.list(row.size() - 1, i -> row.get(i < position ? i : i + 1)));
  }

  void add(Object... cells) {
    rows.add(Arrays.asList(cells));
  }

  /** How a snapshot or a profile was taken. */
  void addTaking(Scope scope, Engine engine, Duration pause, Instant takenAt) {
    headline +=
        Text.format(" (%s on %s, paused %s, at %s)", scope, engine, Text.millis(pause), takenAt);
    facts.put("scope", scope.name());
    facts.put("engine", engine.name());
    facts.put("pauseMillis", pause.toNanos() / 1e6);
    facts.put("takenAt", takenAt.toString());
  }

  /** Whether that column has paragraphs. */
  boolean hasLines(int column) {
    return isProse || (hasTraces && column == columns.size() - 1);
  }

  void keepFirst(int count) {
    omitted = Math.max(0, rows.size() - count);
    rows.subList(rows.size() - omitted, rows.size()).clear();
  }
}
