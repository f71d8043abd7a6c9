package io.heapstats.cli;

import io.heapstats.internal.growth.Ledger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the rows that keep growing in a series of histograms. */
final class HistogramGrowth {
  /** Of a longer series, so many are read, at even distances. */
  private static final int MOMENTS = 200;

  private static final int LARGEST = 4096;

  /** Text has no time, so each histogram counts as a minute. */
  private static final long STEP_MILLIS = 60_000;

  private final Histogram.By by;

  private final Map<String, Long> ids = new HashMap<>();
  private final List<String> names = new ArrayList<>();

  HistogramGrowth(Histogram.By by) {
    this.by = by;
  }

  /** Most gained first. */
  List<GrowthRow> in(List<Histogram> series, boolean isTimed, long leastGain) {
    Histogram last = series.get(series.size() - 1);
    Map<String, Long> now =
        last.by(by).rows.stream().collect(Collectors.toMap(row -> row.name, row -> row.bytes));
    List<GrowthRow> found = new ArrayList<>();
    ledger(series, isTimed)
        .rises(leastGain, true)
        .forEach(
            (key, rise) -> {
              String name = names.get(key.intValue());
              if (rise.gained - last.monitorBytesIn(name, by) >= leastGain) {
                found.add(new GrowthRow(name, rise, now.getOrDefault(name, 0L)));
              }
            });
    return found;
  }

  /** The positions that are read. */
  static int[] moments(List<?> series) {
    int count = Math.min(MOMENTS, series.size());
    return IntStream.range(0, count)
        .map(i -> (int) ((long) i * (series.size() - 1) / (count - 1)))
        .toArray();
  }

  private Ledger ledger(List<Histogram> series, boolean isTimed) {
    Ledger ledger = new Ledger(MOMENTS, LARGEST);
    for (int i : moments(series)) {
      Histogram histogram = series.get(i).by(by);
      long millis =
          isTimed && histogram.snapshot != null
              ? histogram.snapshot.takenAt().toEpochMilli()
              : i * STEP_MILLIS;
      ledger.add(millis, histogram.rows, row -> idOf(row.name), row -> row.bytes);
    }
    return ledger;
  }

  private long idOf(String name) {
    if (ids.putIfAbsent(name, (long) names.size()) == null) {
      names.add(name);
    }
    return Objects.requireNonNull(ids.get(name));
  }
}
