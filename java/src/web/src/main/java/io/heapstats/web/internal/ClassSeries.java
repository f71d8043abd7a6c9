package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.ClassDelta;
import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.Scope;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.growth.Rise;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The largest classes of each snapshot, by the rows of a measure. Each one of a recording is
 * decoded for it once.
 */
final class ClassSeries {
  private static final int CHARTED = 8;

  /** On the application's own heap it must stay small. */
  private static final int LIVE_ROWS = 96;

  private static final int RECORDED_ROWS = 4096;

  private final Source source;
  private final Measure measure;
  private final int rows;

  /** By their names. */
  private final Map<String, Row> known = new HashMap<>();

  private Map<Long, Point> points = new LinkedHashMap<>();
  private long nextId;

  /** The classes that are summed under one name. */
  private static final class Row {
    final long id;
    final String name;

    /** The largest of them, in the latest snapshot that has any. */
    ClassInfo largest;

    /** Whether it has the arrays in which a monitor may have kept its history. */
    boolean hasMonitorsOwn;

    Row(long id, String name, ClassInfo largest) {
      this.id = id;
      this.name = name;
      this.largest = largest;
    }
  }

  /** One row in one snapshot. */
  private static final class Sum {
    final Row row;
    long bytes;
    long instances;

    Sum(Row row) {
      this.row = row;
    }
  }

  /** One snapshot. */
  final class Point {
    final long id;
    final Scope scope;
    final long totalBytes;
    private final Engine engine;
    private final Duration pause;

    /** Most bytes first. */
    private final List<Sum> sums;

    /** {@code rowsByClass} saves it from naming each class anew. */
    private Point(HeapSnapshot snapshot, Map<Long, Row> rowsByClass) {
      id = Moment.idOf(snapshot);
      scope = snapshot.scope();
      engine = snapshot.engine();
      pause = snapshot.pause();
      totalBytes = snapshot.totalBytes();
      Map<Row, Sum> all = new LinkedHashMap<>();
      for (ClassStats type : snapshot.classes()) {
        Row row = rowsByClass.computeIfAbsent(type.info().id(), key -> rowOf(type.info()));
        Sum sum = all.computeIfAbsent(row, Sum::new);
        row.largest = sum.instances == 0 ? type.info() : row.largest;
        sum.bytes += type.bytes();
        sum.instances += type.instances();
      }
      // One more than the ledger keeps tells it how large the rest can be.
      sums =
          all.values().stream()
              .sorted(Comparator.comparingLong(it -> -it.bytes))
              .limit(rows + 1)
              .collect(Collectors.toList());
    }

    private long bytesOf(Row row) {
      return sums.stream().filter(it -> it.row.equals(row)).mapToLong(it -> it.bytes).sum();
    }
  }

  ClassSeries(Source source, Measure measure) {
    this.source = source;
    this.measure = measure;
    rows = source.isLive() ? LIVE_ROWS : RECORDED_ROWS;
  }

  private Row rowOf(ClassInfo type) {
    Row row = known.computeIfAbsent(measure.row.apply(type), name -> new Row(nextId++, name, type));
    row.hasMonitorsOwn |= type.name().equals("[B") || type.name().equals("[J");
    return row;
  }

  /** Oldest first. */
  List<Point> update() {
    Map<Long, Point> now = new LinkedHashMap<>();
    Map<Long, Row> rowsByClass = new HashMap<>();
    for (Moment moment : source.moments()) {
      Point point = points.get(moment.id);
      HeapSnapshot largest = point == null ? moment.largest.get() : null;
      point = largest == null ? point : new Point(largest, rowsByClass);
      if (point != null) {
        now.put(moment.id, point);
      }
    }
    // On the application's own heap nothing is kept that grows, as its digests are quick to read.
    points = source.isLive() ? Collections.emptyMap() : now;
    known.clear();
    return new ArrayList<>(now.values());
  }

  /** The rows in which {@code test} finds a rise, most gained first and with their holders. */
  List<Rising> rising(List<Point> all, Function<Ledger, Map<Long, Rise>> test, long leastGain) {
    Ledger ledger = new Ledger(all.size(), rows);
    all.forEach(point -> ledger.add(point.id, point.sums, it -> it.row.id, it -> it.bytes));
    List<Rising> rising = new ArrayList<>();
    ClassHolders holders = new ClassHolders(source, measure);
    long own = source.ownBytes();
    test.apply(ledger)
        .forEach(
            (id, rise) -> {
              Sum last =
                  all.get(all.size() - 1).sums.stream()
                      .filter(it -> it.row.id == id)
                      .findFirst()
                      .get();
              if (rise.gained - (last.row.hasMonitorsOwn ? own : 0) >= leastGain) {
                Rising type = new Rising(last.row.name, last.row.largest, rise, last.bytes);
                NavigableMap<Long, Long> course = new TreeMap<>();
                all.subList(rise.start, all.size())
                    .forEach(it -> course.put(it.id, it.bytesOf(last.row)));
                holders.name(type, course, last.instances);
                rising.add(type);
              }
            });
    return rising;
  }

  /** For the chart: the classes that grow most, and then the largest. */
  Object view(List<Rising> rising) {
    List<Point> all = update();
    Map<String, Row> byName = new HashMap<>();
    Map<Row, Long> peaks = new LinkedHashMap<>();
    for (Point point : all) {
      point.sums.forEach(it -> byName.put(it.row.name, it.row));
      Json.first(CHARTED, point.sums)
          .forEach(it -> peaks.merge(it.row, point.scope == Scope.ALL ? 0 : it.bytes, Math::max));
    }
    Stream<Row> growing =
        Stream.concat(
                rising.stream().map(it -> it.info),
                rising.stream().flatMap(it -> it.classes.stream()).map(ClassDelta::info))
            .map(it -> byName.get(measure.row.apply(it)))
            .filter(Objects::nonNull)
            .distinct()
            .limit(CHARTED / 2 + 1);
    Stream<Row> largest =
        peaks.entrySet().stream()
            .sorted(Map.Entry.<Row, Long>comparingByValue().reversed())
            .map(Map.Entry::getKey);
    List<Row> charted =
        Stream.concat(growing, largest).distinct().limit(CHARTED).collect(Collectors.toList());
    return object(
        "classes", array(charted, row -> SnapshotViews.type(row.largest)),
        "snapshots", array(all, point -> view(point, charted)));
  }

  private static Object view(Point point, List<Row> charted) {
    return object(
        "id", point.id,
        "scope", point.scope,
        "engine", point.engine,
        "pauseMillis", point.pause,
        "totalBytes", point.totalBytes,
        "bytes", array(charted, point::bytesOf));
  }
}
