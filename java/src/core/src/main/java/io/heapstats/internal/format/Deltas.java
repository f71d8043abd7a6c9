package io.heapstats.internal.format;

import static java.util.stream.Collectors.toList;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.format.Assembly.Part;
import io.heapstats.internal.schema.CountRow;
import io.heapstats.internal.schema.Delta;
import io.heapstats.internal.schema.Message;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Puts a snapshot together from an earlier one and its difference from that. */
final class Deltas {
  private Deltas() {}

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
