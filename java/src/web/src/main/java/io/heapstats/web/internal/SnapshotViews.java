package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.ClassDelta;
import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.HeapSnapshot;
import io.heapstats.JvmInfo;
import io.heapstats.LoaderInfo;
import io.heapstats.LoaderStats;
import io.heapstats.ReferenceStats;
import io.heapstats.SnapshotDiff;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Snapshots and their parts, as JSON trees. */
final class SnapshotViews {
  private static final int MAX_REFERENCES = 100;

  private SnapshotViews() {}

  static Object snapshot(HeapSnapshot snapshot) {
    return object(
        "id", Moment.idOf(snapshot),
        "takenAt", snapshot.takenAt(),
        "jvm", jvm(snapshot.jvm()),
        "scope", snapshot.scope(),
        "engine", snapshot.engine(),
        "pauseMillis", snapshot.pause(),
        "totalInstances", snapshot.totalInstances(),
        "totalBytes", snapshot.totalBytes(),
        "classes", array(snapshot.classes(), SnapshotViews::row));
  }

  static Object jvm(JvmInfo jvm) {
    return object(
        "runId", jvm.runId(),
        "version", jvm.version(),
        "collector", jvm.collector(),
        "layout", jvm.layout());
  }

  /** Past {@code limit}, the smallest changes are left out. */
  static Object diff(SnapshotDiff diff, int limit) {
    List<ClassDelta> rows = new ArrayList<>(diff.classes());
    rows.sort(Comparator.comparingLong(row -> -Math.abs(row.bytes())));
    rows = Json.first(limit, rows);
    rows.sort(Comparator.comparingLong(row -> -row.bytes()));
    return object(
        "totalInstances", diff.totalInstances(),
        "totalBytes", diff.totalBytes(),
        "warnings", diff.warnings(),
        "omitted", diff.classes().size() - rows.size(),
        "classes", array(rows, SnapshotViews::change));
  }

  /** {@code all} are the references of that snapshot. */
  static Object references(HeapSnapshot snapshot, List<ReferenceStats> all, long classId) {
    return object(
        "id", Moment.idOf(snapshot),
        "instances",
            snapshot.classes().stream()
                .filter(it -> it.info().id() == classId)
                .mapToLong(ClassStats::instances)
                .sum(),
        "from", ends(all, it -> it.to().id() == classId, ReferenceStats::from),
        "to", ends(all, it -> it.from().id() == classId, ReferenceStats::to));
  }

  private static List<Object> ends(
      List<ReferenceStats> all,
      Predicate<ReferenceStats> wanted,
      Function<ReferenceStats, ClassInfo> end) {
    return array(
        all.stream().filter(wanted).limit(MAX_REFERENCES).collect(Collectors.toList()),
        it -> object("class", type(end.apply(it)), "count", it.count(), "bytes", it.bytes()));
  }

  /** Only those whose name as it is shown, or whose class, has {@code search} in it. */
  static Object loaders(HeapSnapshot snapshot, String search, int limit) {
    List<LoaderStats> all = new ArrayList<>(snapshot.loaders());
    String wanted = search.trim().toLowerCase(Locale.ROOT);
    all.removeIf(
        it -> !(it.info() + " " + it.info().className()).toLowerCase(Locale.ROOT).contains(wanted));
    return object(
        "id", Moment.idOf(snapshot),
        "omitted", Math.max(0, all.size() - limit),
        "loaders", array(Json.first(limit, all), SnapshotViews::loaderRow));
  }

  private static Object loaderRow(LoaderStats row) {
    return object(
        "loader", loader(row.info()),
        "parent", row.parent().map(SnapshotViews::loader).orElse(null),
        "firstSeen", row.firstSeen(),
        "classCount", row.classCount(),
        "unloadedClassCount", row.unloadedClassCount(),
        "instances", row.instances(),
        "bytes", row.bytes());
  }

  static Object row(ClassStats row) {
    return row(row.info(), row.instances(), row.bytes());
  }

  static Object change(ClassDelta row) {
    return row(row.info(), row.instances(), row.bytes());
  }

  private static Object row(ClassInfo info, long instances, long bytes) {
    Map<String, @Nullable Object> row = type(info);
    row.put("instances", instances);
    row.put("bytes", bytes);
    return row;
  }

  static Map<String, @Nullable Object> type(ClassInfo info) {
    return object(
        "id", info.id(),
        "name", info.name(),
        "displayName", info.displayName(),
        "loader", loader(info.loader()));
  }

  private static Object loader(LoaderInfo info) {
    return object("id", info.id(), "className", info.className(), "name", info.name());
  }
}
