package io.heapstats.web.internal;

import io.heapstats.HeapSnapshot;
import io.heapstats.Results;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.history.History;
import io.heapstats.internal.snapshot.Digest;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A snapshot that is decoded on demand. */
final class Moment {
  /** When it was taken, in milliseconds since 1970. */
  final long id;

  final Supplier<HeapSnapshot> snapshot;

  /** It has at least the classes with the most bytes, and needs little heap. Null if it is gone. */
  final Supplier<@Nullable HeapSnapshot> largest;

  @SuppressWarnings("UnnecessaryMethodReference") // The two suppliers differ in nullness.
  Moment(long id, Supplier<HeapSnapshot> snapshot) {
    this(id, snapshot, snapshot::get);
  }

  private Moment(
      long id, Supplier<HeapSnapshot> snapshot, Supplier<@Nullable HeapSnapshot> largest) {
    this.id = id;
    this.snapshot = snapshot;
    this.largest = largest;
  }

  /** One of this JVM's, which is decoded only if the heap has room for that. */
  static Moment of(History.Entry entry) {
    return new Moment(
        entry.takenAtMillis,
        () -> {
          HeapRoom.require(kept(entry.digest()).bytesToDecode());
          return Results.of(kept(entry.snapshot()));
        },
        () -> {
          Digest digest = entry.digest();
          return digest == null ? null : Results.of(digest.head);
        });
  }

  static <T> T kept(@Nullable T found) {
    if (found == null) {
      throw new Refusal(404, "That snapshot is not in the history, which thins with age.");
    }
    return found;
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
