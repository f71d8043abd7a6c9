package io.heapstats.cli;

import io.heapstats.Engine;
import io.heapstats.Scope;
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
    this.columns = Arrays.asList(columns);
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
