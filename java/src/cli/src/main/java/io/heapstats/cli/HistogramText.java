package io.heapstats.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.heapstats.cli.HistogramLine.Kind;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.text.Text;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.io.input.XmlStreamReader;

/**
 * Finds the histograms in a text: the saved output of {@code jcmd}, {@code jmap} or {@code jhsdb},
 * or a log that has it among other lines, perhaps from several JVMs at once.
 */
final class HistogramText {
  private static final long MAX_FILE_BYTES = 256 << 20;

  private final Path file;
  private final Consumer<String> warnings;
  private final List<HistogramLine> lines = new ArrayList<>();
  private int lineCount;
  private boolean hasZeros;

  private HistogramText(Path file, Consumer<String> warnings) {
    this.file = file;
    this.warnings = warnings;
  }

  /** One series for each JVM that can be told from the others. There is at least one. */
  static List<List<Histogram>> read(Path file, Consumer<String> warnings) throws IOException {
    HistogramText text = new HistogramText(file, warnings);
    text.readLines();
    return text.runs();
  }

  private void readLines() throws IOException {
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw unreadable("it is no recording, and a text may have at most 256 MB");
    }
    // The stream of Files.newInputStream cannot be buffered if the file is a pipe. The reader,
    // despite its name, decodes any text by its byte-order mark, and as UTF-8 if it has none.
    try (InputStream bytes = new FileInputStream(file.toFile());
        BufferedReader in =
            new BufferedReader(XmlStreamReader.builder().setInputStream(bytes).get())) {
      for (String text = in.readLine(); text != null; text = in.readLine()) {
        hasZeros |= text.indexOf(0) >= 0;
        HistogramLine line = HistogramLine.of(++lineCount, text);
        if (line != null) {
          lines.add(line);
        }
      }
    }
  }

  private List<List<Histogram>> runs() throws IOException {
    List<List<HistogramLine>> sources = grouped(lines, line -> line.source);
    sources.forEach(HistogramText::dropNumbersThatAreNoRows);
    sources.removeIf(source -> !isOfHistogram(source));
    HistogramSeries apart = new HistogramSeries(sources);
    if (!apart.isProven()) {
      // A prefix may change in a way that is not known here, as the lines' own numbers do.
      dropNumbersThatAreNoRows(lines);
      HistogramSeries joined = new HistogramSeries(Collections.singleton(lines));
      boolean isSound = joined.fault() == null && !joined.found.isEmpty();
      if (sources.stream().noneMatch(HistogramText::hasFirstRows)
          || joined.isProven()
          || (isSound && joined.found.size() <= apart.found.size())) {
        return Collections.singletonList(accepted(joined));
      }
    }
    return bySource(accepted(apart));
  }

  private static <T> List<List<T>> grouped(Collection<T> all, Function<T, String> source) {
    return new ArrayList<>(
        all.stream().collect(groupingBy(source, LinkedHashMap::new, toList())).values());
  }

  private static void dropNumbersThatAreNoRows(List<HistogramLine> lines) {
    if (lines.stream().noneMatch(line -> line.kind == Kind.BARE_ROW && line.rank == 1)) {
      lines.removeIf(line -> line.kind == Kind.BARE_ROW);
    }
  }

  /** A line of the application's own may look like a row, but it comes without the rest. */
  private static boolean isOfHistogram(List<HistogramLine> source) {
    return source.stream().anyMatch(line -> line.source.isEmpty())
        || hasFirstRows(source)
        || (source.stream().anyMatch(HistogramLine::isRow)
            && source.stream().anyMatch(it -> it.kind == Kind.TITLES || it.kind == Kind.TOTAL));
  }

  private static boolean hasFirstRows(List<HistogramLine> source) {
    return source.stream().anyMatch(line -> line.isRow() && line.rank == 1)
        && source.stream().anyMatch(line -> line.isRow() && line.rank == 2);
  }

  private List<Histogram> accepted(HistogramSeries series) throws IOException {
    String fault = series.fault();
    if (fault != null) {
      boolean mayBeMixed = lines.stream().filter(it -> it.isRow() && it.rank == 1).count() > 1;
      throw unreadable(
          fault + (mayBeMixed ? ". If several JVMs wrote at once, keep the lines of one" : ""));
    } else if (series.found.isEmpty()) {
      throw unreadable(whyNone());
    }
    for (String hole : series.withoutStart) {
      warnings.accept(
          Text.format("%s starts inside a histogram, which is left out: %s.", file, hole));
    }
    List<Integer> cut = series.withoutTotal;
    if (!cut.isEmpty()) {
      String where =
          series.found.size() == 1
              ? ""
              : Text.format(
                  " for %,d of its %,d histograms, the first in line %d",
                  cut.size(), series.found.size(), Collections.min(cut));
      warnings.accept(
          Text.format(
              "%s has no total%s. If it is cut, the classes that it lacks count as absent.",
              file, where));
    }
    if (series.found.stream().anyMatch(HistogramText::hasFillersAsInts)) {
      warnings.accept(
          file
              + " has two rows of int[]. One is the collector's padding, which jhsdb does not tell"
              + " from the other, so both count. The text of jcmd tells them apart.");
    }
    return series.found;
  }

  /** A JVM has only one class {@code int[]}. */
  private static boolean hasFillersAsInts(Histogram histogram) {
    return histogram.rows.stream().filter(row -> row.name.equals("int[]")).count() > 1;
  }

  private String whyNone() {
    if (lineCount == 0) {
      return "it is empty";
    } else if (lines.stream().anyMatch(line -> line.kind == Kind.ROW_IN_JSON)) {
      return "its rows are inside JSON. Take the messages out first, as with jq -r .message";
    } else if (hasZeros) {
      return "it is neither a HeapStats file nor text. If it is UTF-16 with no byte-order mark,"
          + " save it as UTF-8";
    }
    return "it is no HeapStats file, and has no row of a histogram, such as \"1: 1500 36000"
        + " java.lang.String\"";
  }

  /** With one histogram from each source, they are there to be compared, and so one series. */
  private List<List<Histogram>> bySource(List<Histogram> all) {
    List<List<Histogram>> runs = grouped(all, histogram -> histogram.source);
    if (runs.size() > 1) {
      warnings.accept(
          Text.format(
              "%s has histograms behind different prefixes, in this order: %s. To choose one, keep"
                  + " only its lines, as with grep.",
              file,
              runs.stream().map(run -> '"' + run.get(0).source + '"').collect(joining(", "))));
    }
    return runs.size() == all.size() ? Collections.singletonList(all) : runs;
  }

  private IOException unreadable(String why) {
    return SnapshotFile.unreadable(file, why);
  }
}
