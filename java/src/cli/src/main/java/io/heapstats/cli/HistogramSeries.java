package io.heapstats.cli;

import io.heapstats.cli.Histogram.Row;
import io.heapstats.cli.HistogramLine.Kind;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Puts lines together into histograms, and proves each whole by its rows' numbers and its total.
 * Within a histogram the lines may be in any order, as {@code sort} moves the total too.
 */
final class HistogramSeries {
  /** The collector's padding, under each name that it has had since JDK 19. */
  private static final Pattern FILLER =
      Pattern.compile("L?jdk\\.internal\\.vm\\.Filler(Element|Array|Object)(;|\\[])?");

  final List<Histogram> found = new ArrayList<>();

  /** The first line of each histogram that has no total. */
  final List<Integer> withoutTotal = new ArrayList<>();

  /** Why the first lines of a source are left out. A log that was rotated starts in the middle. */
  final List<String> withoutStart = new ArrayList<>();

  private @Nullable String damage;

  private final NavigableMap<Integer, HistogramLine> rows = new TreeMap<>();
  private final List<HistogramLine> totals = new ArrayList<>();
  private long instances;
  private long bytes;
  private boolean hasSeenStart;
  private boolean isAfterTitles;

  /** Each element has the lines of one source, in the file's order. */
  HistogramSeries(Collection<List<HistogramLine>> sources) {
    for (List<HistogramLine> lines : sources) {
      hasSeenStart = false;
      Kind previous = null;
      for (HistogramLine line : lines) {
        take(line, previous);
        previous = line.kind;
      }
      end();
    }
  }

  /** Why the lines cannot be trusted, or null. */
  @Nullable String fault() {
    return damage == null && found.isEmpty() && !withoutStart.isEmpty()
        ? withoutStart.get(0)
        : damage;
  }

  boolean isProven() {
    return damage == null && !found.isEmpty() && withoutTotal.isEmpty() && withoutStart.isEmpty();
  }

  private void take(HistogramLine line, @Nullable Kind previous) {
    // Sorting can put the titles between the rows and their total.
    if (isAfterTitles && (line.isRow() || (line.kind == Kind.TOTAL && !meets(line)))) {
      end();
      hasSeenStart = true;
    }
    if (line.isRow()) {
      if (rows.containsKey(line.rank)) {
        end();
      }
      rows.put(line.rank, line);
      instances += line.instances;
      bytes += line.bytes;
    } else if (line.kind == Kind.TOTAL) {
      totals.add(line);
    } else if (line.kind == Kind.RULE && previous == Kind.TITLES) {
      isAfterTitles = true;
    } else if (line.kind == Kind.BROKEN_ROW && (line.source.isEmpty() || isDue(line))) {
      fail(
          Text.format(
              "line %d is no whole row of a number, instances, bytes and a class", line.number));
    }
    if (meetsTotal()) {
      end();
    }
  }

  /** Behind a prefix, any other line that starts as a row does may be the application's own. */
  private boolean isDue(HistogramLine line) {
    return line.rank == rows.size() + 1 && !rows.isEmpty() && !rows.containsKey(line.rank);
  }

  /** The application's own lines may look like a total, so the first and the last are tried. */
  private boolean meetsTotal() {
    return !rows.isEmpty()
        && !totals.isEmpty()
        && (meets(totals.get(0)) || meets(totals.get(totals.size() - 1)));
  }

  private boolean meets(HistogramLine total) {
    return total.instances == instances && total.bytes == bytes;
  }

  private void end() {
    if (!rows.isEmpty()) {
      judge();
      hasSeenStart = true;
    }
    rows.clear();
    totals.clear();
    isAfterTitles = false;
    instances = 0;
    bytes = 0;
  }

  private void judge() {
    int due = 1;
    for (HistogramLine row : rows.values()) {
      if (row.rank != due) {
        String hole =
            Text.format(
                "line %d has row %d where row %d is due, so rows are missing",
                row.number, row.rank, due);
        if (due == 1 && !hasSeenStart) {
          withoutStart.add(hole);
        } else {
          fail(hole);
        }
        return;
      }
      due++;
    }
    if (totals.isEmpty()) {
      withoutTotal.add(rows.values().stream().mapToInt(row -> row.number).min().orElse(0));
    } else if (!meetsTotal()) {
      fail(
          Text.format(
              "the total in line %d is not that of its rows, which have %,d instances and %,d"
                  + " bytes, so rows are missing or changed",
              totals.get(totals.size() - 1).number, instances, bytes));
    }
    List<Row> kept = new ArrayList<>();
    for (HistogramLine row : rows.values()) {
      if (row.name.indexOf('\uFFFD') >= 0) {
        fail(
            Text.format("the name in line %d is not in UTF-8. Save the file as UTF-8", row.number));
      } else if (!FILLER.matcher(row.name).matches()) {
        kept.add(new Row(row.name, "", row.instances, row.bytes));
      }
    }
    Histogram histogram = new Histogram(kept, null);
    histogram.source = rows.firstEntry().getValue().source;
    found.add(histogram);
  }

  /** The first damage is kept, as later ones may only follow from it. */
  private void fail(String why) {
    if (damage == null) {
      damage = why;
    }
  }
}
