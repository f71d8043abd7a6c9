package io.heapstats.internal.format;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.schema.ClassList;
import io.heapstats.internal.schema.ClassRow;
import io.heapstats.internal.schema.Collection;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.schema.LoaderRow;
import io.heapstats.internal.schema.Snapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The rows of one or more snapshots by id, from which another snapshot is put together. */
public final class Assembly {
  final Map<Long, LoaderRow> loaders = new TreeMap<>();
  final Map<Long, Part> classes = new LinkedHashMap<>();

  /** A class's row, the list that its positions are in, and its present counts. */
  static final class Part {
    final ClassList list;
    final ClassRow row;
    long instances;
    long bytes;

    Part(ClassList list, ClassRow row) {
      this.list = list;
      this.row = row;
      this.instances = row.instances();
      this.bytes = row.bytes();
    }
  }

  /** Its rows replace those of the same ids. */
  Assembly add(ClassList list) {
    for (int i = 0; i < list.loadersLength(); i++) {
      loaders.put(list.loaders(i).id(), list.loaders(i));
    }
    for (int i = 0; i < list.classesLength(); i++) {
      ClassRow row = list.classes(i);
      classes.put(row.id(), new Part(list, row));
    }
    return this;
  }

  /** A snapshot with the facts of {@code head}, these rows, and then the rows that they need. */
  int write(FlatBufferBuilder out, Snapshot head, Iterable<Long> loaderIds, List<Part> parts) {
    Numbering loaderOrder = new Numbering();
    loaderIds.forEach(loaderOrder::positionOf);
    Numbering classOrder = new Numbering();
    parts.forEach(part -> classOrder.positionOf(part.row.id()));

    IntStream.Builder rows = IntStream.builder();
    for (int i = 0; i < classOrder.ids.size(); i++) {
      Part part = Objects.requireNonNull(classes.get(classOrder.ids.get(i)));
      ClassRow row = part.row;
      IntUnaryOperator moved = at -> classOrder.positionOf(part.list.classes(at).id());
      int[] supertypes =
          IntStream.range(0, row.supertypesLength()).map(row::supertypes).map(moved).toArray();
      rows.add(
          ClassRow.createClassRow(
              out,
              row.id(),
              out.createString(row.nameAsByteBuffer()),
              loaderOrder.positionOf(part.list.loaders(row.loader()).id()),
              part.instances,
              part.bytes,
              supertypes.length == 0 ? 0 : ClassRow.createSupertypesVector(out, supertypes),
              row.element() < 0 ? -1 : moved.applyAsInt(row.element())));
    }
    int[] loaderRows = loaderOrder.ids.stream().mapToInt(id -> writeLoader(out, id)).toArray();
    int list =
        ClassList.createClassList(
            out,
            ClassList.createLoadersVector(out, loaderRows),
            ClassList.createClassesVector(out, rows.build().toArray()));
    return writeFacts(out, head, list);
  }

  private int writeLoader(FlatBufferBuilder out, long id) {
    LoaderRow row = Objects.requireNonNull(loaders.get(id));
    return LoaderRow.createLoaderRow(
        out,
        id,
        out.createString(row.classNameAsByteBuffer()),
        out.createString(row.nameAsByteBuffer()),
        row.parent(),
        row.firstSeenMillis(),
        row.classCount(),
        row.unloadedClassCount());
  }

  private static int writeFacts(FlatBufferBuilder out, Snapshot head, int list) {
    Collection cycle = head.collection();
    return Snapshot.createSnapshot(
        out,
        head.scope(),
        head.engine(),
        head.takenAtMillis(),
        head.pauseNanos(),
        writeJvm(out, head.jvm()),
        list,
        0,
        head.totalInstances(),
        head.totalBytes(),
        cycle == null
            ? 0
            : Collection.createCollection(
                out,
                cycle.id(),
                out.createString(cycle.collector()),
                out.createString(cycle.cause())));
  }

  public static int writeJvm(FlatBufferBuilder out, Jvm jvm) {
    return Jvm.createJvm(
        out,
        out.createString(jvm.runId()),
        out.createString(jvm.version()),
        out.createString(jvm.collector()),
        out.createString(jvm.layout()));
  }

  /** Gives each id the next position when it first meets it. */
  private static final class Numbering {
    final List<Long> ids = new ArrayList<>();
    private final Map<Long, Integer> positions = new HashMap<>();

    int positionOf(long id) {
      Integer known = positions.putIfAbsent(id, ids.size());
      if (known != null) {
        return known;
      }
      ids.add(id);
      return ids.size() - 1;
    }
  }
}
