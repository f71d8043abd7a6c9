package io.heapstats.internal.recording;

import static java.util.stream.Collectors.toList;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.recording.Assembly.Part;
import io.heapstats.internal.schema.CountRow;
import io.heapstats.internal.schema.Delta;
import io.heapstats.internal.schema.LoaderRow;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.Snapshot;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A snapshot as its difference from an earlier one, and back. It keeps no references. */
final class Deltas {
  private Deltas() {}

  static byte[] between(byte[] base, byte[] later) {
    Snapshot snapshot = Messages.of(later).snapshot();
    Assembly before = new Assembly().add(Messages.of(base).snapshot().classList());
    Assembly now = new Assembly().add(snapshot.classList());
    List<Part> news = new ArrayList<>(now.classes.values());
    news.removeIf(part -> isAlike(part, before.classes.get(part.row.id())));
    List<Long> loaders = new ArrayList<>(now.loaders.keySet());
    loaders.removeIf(id -> isAlike(now.loaders.get(id), before.loaders.get(id)));

    List<long[]> counts = new ArrayList<>();
    before.classes.forEach(
        (id, old) -> {
          Part part = now.classes.get(id);
          long[] row =
              part == null ? new long[] {id, 0, 0} : new long[] {id, part.instances, part.bytes};
          if (row[1] != old.instances || row[2] != old.bytes) {
            counts.add(row);
          }
        });
    before.loaders.keySet().removeAll(now.loaders.keySet());

    FlatBufferBuilder out = new FlatBufferBuilder();
    int head = now.write(out, snapshot, loaders, news);
    Delta.startCountsVector(out, counts.size());
    counts.forEach(row -> CountRow.createCountRow(out, row[0], row[1], row[2]));
    int countVector = out.endVector();
    long[] gone = before.loaders.keySet().stream().mapToLong(id -> id).toArray();
    int delta = Delta.createDelta(out, head, countVector, Delta.createGoneLoadersVector(out, gone));
    return Messages.finish(out, Message::addDelta, delta);
  }

  /** A class learns its supertypes and its element once, and is otherwise constant. */
  private static boolean isAlike(Part part, @Nullable Part old) {
    return old != null
        && part.row.supertypesLength() == old.row.supertypesLength()
        && (part.row.element() < 0) == (old.row.element() < 0);
  }

  private static boolean isAlike(@Nullable LoaderRow row, @Nullable LoaderRow old) {
    return row != null
        && old != null
        && row.classCount() == old.classCount()
        && row.unloadedClassCount() == old.unloadedClassCount()
        && row.nameAsByteBuffer().equals(old.nameAsByteBuffer());
  }

  /** Throws a {@code RuntimeException} if the two do not fit together. */
  static byte[] apply(byte[] base, byte[] message) {
    Delta delta = Messages.of(message).delta();
    SnapshotCheck.requireValid(delta.head().classList(), message.length);
    Assembly all = new Assembly().add(Messages.of(base).snapshot().classList());
    for (int i = 0; i < delta.countsLength(); i++) {
      CountRow row = delta.counts(i);
      Part part = Objects.requireNonNull(all.classes.get(row.id()));
      part.instances = row.instances();
      part.bytes = row.bytes();
    }
    for (int i = 0; i < delta.goneLoadersLength(); i++) {
      all.loaders.remove(delta.goneLoaders(i));
    }
    all.add(delta.head().classList());
    // The order that the native core gives them.
    List<Part> counted =
        all.classes.values().stream()
            .filter(part -> part.instances > 0)
            .sorted(
                Comparator.comparingLong((Part part) -> -part.bytes)
                    .thenComparing(part -> part.row.nameAsByteBuffer())
                    .thenComparingLong(part -> part.row.id()))
            .collect(toList());
    FlatBufferBuilder out = new FlatBufferBuilder(base.length);
    int snapshot = all.write(out, delta.head(), all.loaders.keySet(), counted);
    return Messages.finish(out, Message::addSnapshot, snapshot);
  }
}
