package io.heapstats.web.internal;

import io.heapstats.HeapSnapshot;
import io.heapstats.internal.Decoding;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.recording.PackedSnapshot;
import java.util.List;
import java.util.function.Supplier;

/** A snapshot that is decoded on demand. */
final class Moment {
  /** When it was taken, in milliseconds since 1970. */
  final long id;

  final Supplier<HeapSnapshot> snapshot;

  Moment(long id, Supplier<HeapSnapshot> snapshot) {
    this.id = id;
    this.snapshot = snapshot;
  }

  static Moment of(PackedSnapshot packed) {
    return new Moment(packed.takenAtMillis(), () -> Decoding.snapshot(packed.unpack()));
  }

  static long idOf(HeapSnapshot snapshot) {
    return snapshot.takenAt().toEpochMilli();
  }

  /** At most {@code count} at even distances, with the first and the last. */
  static <T> List<T> spread(List<T> all, int count) {
    return all.size() <= count
        ? all
        : Messages.list(count, i -> all.get((int) ((long) i * (all.size() - 1) / (count - 1))));
  }
}
