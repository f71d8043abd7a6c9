package io.heapstats.cli;

import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStatsException;
import io.heapstats.LoaderInfo;
import io.heapstats.internal.text.ClassNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Instances and bytes by name, from a snapshot or from the text of the JDK's tools. */
final class Histogram {
  /** What rows are summed by. */
  enum By {
    CLASS,
    PACKAGE,
    LOADER;

    String keyOf(ClassInfo type) {
      return key(new Row(type.displayName(), this == LOADER ? type.loader().toString() : "", 0, 0));
    }

    /** It is the same in each run. */
    String key(Row row) {
      if (this == LOADER) {
        return row.loader.replaceAll(" #\\d+$", "");
      }
      String name = ClassNames.stable(row.name);
      int dot = name.lastIndexOf('.');
      return this == CLASS ? name : dot >= 0 ? name.substring(0, dot) : "(no package)";
    }
  }

  static final class Row {
    final String name;

    /** Empty in text. */
    final String loader;

    final long instances;
    final long bytes;

    Row(String name, String loader, long instances, long bytes) {
      this.name = name;
      this.loader = loader;
      this.instances = instances;
      this.bytes = bytes;
    }

    Row plus(Row other) {
      return new Row(name, loader, instances + other.instances, bytes + other.bytes);
    }
  }

  /** Most bytes first. */
  final List<Row> rows;

  /** Null for text. */
  final @Nullable HeapSnapshot snapshot;

  /** The most that a monitor had on the heap in that run. */
  long monitorBytes;

  /** Why the monitor of that run took no snapshots at its end; empty if it did. */
  String blindness = "";

  /** In a text, what its lines' prefix says of who wrote it, such as the name of a pod. */
  String source = "";

  Histogram(List<Row> rows, @Nullable HeapSnapshot snapshot) {
    this.rows = new ArrayList<>(rows);
    this.rows.sort(Comparator.comparingLong(row -> -row.bytes));
    this.snapshot = snapshot;
  }

  static Histogram of(HeapSnapshot snapshot, long monitorBytes, String blindness) {
    Histogram histogram = of(snapshot);
    histogram.monitorBytes = monitorBytes;
    histogram.blindness = blindness;
    return histogram;
  }

  /** The part of a gain under that key which may be the monitor's own. */
  long monitorBytesIn(String key, By by) {
    Stream<Row> own = Stream.of("byte[]", "long[]").map(name -> new Row(name, "bootstrap", 0, 0));
    return own.map(by::key).anyMatch(key::equals) ? monitorBytes : 0;
  }

  static Histogram of(HeapSnapshot snapshot) {
    Map<LoaderInfo, String> loaders = new HashMap<>();
    List<Row> rows = new ArrayList<>();
    for (ClassStats row : snapshot.classes()) {
      String loader = loaders.computeIfAbsent(row.info().loader(), LoaderInfo::toString);
      rows.add(new Row(row.info().displayName(), loader, row.instances(), row.bytes()));
    }
    return new Histogram(rows, snapshot);
  }

  long instances() {
    return rows.stream().mapToLong(row -> row.instances).sum();
  }

  long bytes() {
    return rows.stream().mapToLong(row -> row.bytes).sum();
  }

  /** One row for each key. */
  Histogram by(By by) {
    Map<String, Row> sums = new LinkedHashMap<>();
    for (Row row : rows) {
      String key = by.key(row);
      if (key.isEmpty() && by == By.LOADER) {
        throw new HeapStatsException(
            "The text of a histogram names no loaders. Leave out --by loader.");
      }
      sums.merge(key, new Row(key, "", row.instances, row.bytes), Row::plus);
    }
    return new Histogram(new ArrayList<>(sums.values()), snapshot);
  }
}
