package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.cli.Histogram.Row;
import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Text;
import io.heapstats.internal.recording.SnapshotFile;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the saved output of {@code jcmd GC.class_histogram} and {@code jmap -histo}. Any other line
 * is passed over, unless it starts as a row does or leaves a hole among the rows' numbers.
 */
final class HistogramText {
  private static final long MAX_FILE_BYTES = 256 << 20;
  private static final int MAX_LINE = 70_000;

  private static final Pattern ROW =
      Pattern.compile("(\\d{1,9}):\\h++(\\d{1,15})\\h++(\\d{1,15})\\h++(\\H.*)");
  private static final Pattern ROW_START = Pattern.compile("\\d++:\\h++\\d[\\d,.]*+(\\h++\\d.*)?");
  private static final Pattern MODULE = Pattern.compile("\\h\\([^()\\h]++\\)$");
  private static final Pattern TOTAL = Pattern.compile("(?i)total\\h++(\\d{1,18})\\h++(\\d{1,18})");

  private final Path file;
  private final Consumer<String> warnings;
  private final List<Histogram> found = new ArrayList<>();
  private final List<Row> rows = new ArrayList<>();
  private int line;

  private HistogramText(Path file, Consumer<String> warnings) {
    this.file = file;
    this.warnings = warnings;
  }

  /** A file may have several, one after the other. */
  static List<Histogram> read(Path file, Consumer<String> warnings) throws IOException {
    HistogramText text = new HistogramText(file, warnings);
    if (Files.size(file) > MAX_FILE_BYTES) {
      throw text.unreadable("it is no recording, and a text may have at most 256 MB");
    }
    boolean hasZeros = false;
    try (BufferedReader in = Files.newBufferedReader(file, UTF_8)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        hasZeros |= line.indexOf(0) >= 0;
        text.take(line);
      }
    } catch (CharacterCodingException e) {
      throw text.notUtf8();
    }
    text.end(false);
    if (text.found.isEmpty()) {
      throw hasZeros
          ? text.notUtf8()
          : text.unreadable(
              text.line == 0
                  ? "it is empty"
                  : "it is no HeapStats file, and has no row of a histogram, such as \"1: 1500"
                      + " 36000 java.lang.String\"");
    }
    return text.found;
  }

  private void take(String raw) throws IOException {
    line++;
    if (raw.length() > MAX_LINE) {
      throw unreadable(Text.format("line %d is longer than any class's name allows", line));
    }
    String text = raw.replace("\uFEFF", "").replace('\u00a0', ' ').trim();
    Matcher row = ROW.matcher(text);
    Matcher total = TOTAL.matcher(text);
    if (row.matches()) {
      int rank = Integer.parseInt(row.group(1));
      if (rank == 1) {
        end(false);
      } else if (rank != rows.size() + 1) {
        throw unreadable(
            Text.format(
                "line %d has row %d where row %d is due, so rows are missing or out of order",
                line, rank, rows.size() + 1));
      }
      String name = ClassNames.display(MODULE.matcher(row.group(4)).replaceFirst("").trim());
      rows.add(new Row(name, "", Long.parseLong(row.group(2)), Long.parseLong(row.group(3))));
    } else if (total.matches() && !rows.isEmpty()) {
      Histogram sum = new Histogram(rows, null);
      if (sum.instances() != Long.parseLong(total.group(1))
          || sum.bytes() != Long.parseLong(total.group(2))) {
        throw unreadable(
            Text.format(
                "the total in line %d is not that of its rows, which have %,d instances and %,d"
                    + " bytes, so rows are missing or changed",
                line, sum.instances(), sum.bytes()));
      }
      end(true);
    } else if (ROW_START.matcher(text).matches()) {
      throw unreadable(
          Text.format("line %d is no whole row of a number, instances, bytes and a class", line));
    }
  }

  private void end(boolean hasTotal) {
    if (!rows.isEmpty()) {
      found.add(new Histogram(rows, null));
      if (!hasTotal && found.size() == 1) {
        warnings.accept(
            file + " has no total. If it is cut, the classes that it lacks count as absent.");
      }
    }
    rows.clear();
  }

  private IOException notUtf8() {
    return unreadable(
        "it is neither a HeapStats file nor text in UTF-8. If it is UTF-16, as PowerShell writes,"
            + " save it as UTF-8");
  }

  private IOException unreadable(String why) {
    return SnapshotFile.unreadable(file, why);
  }
}
