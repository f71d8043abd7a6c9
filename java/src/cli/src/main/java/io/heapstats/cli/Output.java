package io.heapstats.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Results go to stdout, in the format that was asked for, and all else goes to stderr. */
final class Output {
  enum Format {
    TABLE,
    JSON,
    CSV
  }

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), json or csv.")
  Format format = Format.TABLE;

  @SuppressWarnings("NullAway.Init") // picocli sets it.
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  private boolean hasHeader;

  /** A result of one part. */
  void print(Report report) throws IOException {
    PrintWriter out = spec.commandLine().getOut();
    if (format == Format.JSON) {
      json(out, report);
    } else if (format == Format.CSV) {
      csv(out, report);
    } else {
      table(out, report);
    }
    out.flush();
  }

  /** Progress and warnings. */
  void note(String text) {
    spec.commandLine().getErr().println(Text.printable(text));
    spec.commandLine().getErr().flush();
  }

  private static void table(PrintWriter out, Report report) {
    if (!report.lead.isEmpty()) {
      out.println(Text.printableLines(report.lead) + "\n");
    }
    if (!report.headline.isEmpty()) {
      out.println(Text.printable(report.headline));
    }
    if (report.isProse) {
      report.rows.forEach(
          row -> out.println(Text.printableLines("" + row.get(row.size() - 1)) + "\n"));
    } else if (!report.rows.isEmpty()) {
      int numbers = (int) report.rows.get(0).stream().filter(Long.class::isInstance).count();
      int shown = report.columns.size() - (report.hasTraces ? 1 : 0);
      TextTable table =
          new TextTable(
              numbers,
              report.columns.stream().limit(shown).map(Output::words).toArray(String[]::new));
      String number = report.isSigned ? "%+,d" : "%,d";
      for (List<Object> row : report.rows) {
        table.row(
            row.stream()
                .limit(shown)
                .map(it -> it instanceof Long ? Text.format(number, it) : "" + it)
                .toArray(String[]::new));
      }
      out.println(table + Text.more(report.omitted));
      report.rows.stream()
          .limit(report.shownTraces)
          .map(row -> "" + row.get(shown))
          .filter(trace -> !trace.isEmpty())
          .forEachOrdered(trace -> out.println("\n" + Text.printableLines(trace)));
    }
  }

  private static String words(String camelCase) {
    return camelCase.replaceAll("(?=[A-Z])", " ").toLowerCase(Locale.ROOT);
  }

  /** One object on one line. */
  private static void json(PrintWriter out, Report report) throws IOException {
    JsonFactory factory =
        JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build();
    try (JsonGenerator json = factory.createGenerator(out)) {
      json.writeStartObject();
      for (Map.Entry<String, Object> fact : report.facts.entrySet()) {
        json.writeObjectField(fact.getKey(), fact.getValue());
      }
      json.writeArrayFieldStart(report.name);
      for (List<Object> row : report.rows) {
        json.writeStartObject();
        for (int i = 0; i < row.size(); i++) {
          json.writeObjectField(report.columns.get(i), row.get(i));
        }
        json.writeEndObject();
      }
      json.writeEndArray();
      json.writeEndObject();
    }
    out.println();
  }

  private void csv(PrintWriter out, Report report) throws IOException {
    CSVFormat csv = CSVFormat.RFC4180.builder().setRecordSeparator('\n').get();
    if (!hasHeader) {
      csv.printRecord(out, report.columns.toArray());
    }
    hasHeader = true;
    for (List<Object> row : report.rows) {
      Object[] cells = row.toArray();
      for (int i = 0; i < cells.length; i++) {
        if (cells[i] instanceof String) {
          String text = (String) cells[i];
          cells[i] = inert(report.hasLines(i) ? Text.printableLines(text) : Text.printable(text));
        }
      }
      csv.printRecord(out, cells);
    }
  }

  /** A spreadsheet takes a cell that starts with one of these for a formula. */
  private static String inert(String cell) {
    return cell.trim().matches("(?s)[-+=@].*") ? "'" + cell : cell;
  }
}
