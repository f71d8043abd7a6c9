package io.heapstats.internal.history;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.PackedSnapshot;
import io.heapstats.internal.growth.Timeline;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeHistory;
import io.heapstats.internal.jni.NativeRecorder;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Snapshots in native memory, bounded in number and in bytes. Each is first offered, and can be
 * kept until the next offer. One thread offers and keeps, and any may read.
 *
 * <p>The native part goes when this object has been collected. A synchronized method keeps it alive
 * during its call, and so does the one thread that goes on to use it.
 */
public final class History {
  private static final int CAPACITY = 100;
  private static final long LEAST_BYTES = 1 << 20;
  private static final long MOST_BYTES = 32 << 20;

  private final Timeline<Entry> entries = new Timeline<>(CAPACITY);
  private final long id;
  private long spared;

  /** {@link #copy} puts it all on the Java heap, so it follows the size of that. */
  private final long limit =
      Math.max(LEAST_BYTES, Math.min(MOST_BYTES, Runtime.getRuntime().maxMemory() / 100));

  /** One kept snapshot. Its methods give null once the history has dropped it. */
  public final class Entry {
    public final long takenAtMillis;
    private final long number;

    private Entry(long takenAtMillis, long number) {
      this.takenAtMillis = takenAtMillis;
      this.number = number;
    }

    public @Nullable Digest digest() {
      synchronized (History.this) {
        return Digest.ofNullable(NativeHistory.digest(id, number));
      }
    }

    public @Nullable SnapshotContent snapshot() {
      PackedSnapshot packed = packed(this, new HashMap<>());
      return packed == null ? null : new SnapshotContent(packed.unpack());
    }

    public void appendTo(long recorder) {
      NativeRecorder.appendSnapshot(recorder, id, number);
    }
  }

  public History() {
    Core.start();
    id = NativeHistory.open(this);
  }

  /** Takes a snapshot, and offers it. */
  public void take(Wish wish) {
    NativeHistory.snapshot(id, Core.start().request(wish));
  }

  /** Offers the next snapshot of that queue; false if none comes in time. It allocates nothing. */
  public boolean awaitCycle(long queue, long millis) {
    return NativeHistory.awaitCycle(id, queue, millis);
  }

  /** Null if no snapshot has been taken. */
  public synchronized @Nullable Digest offerLatest() {
    return NativeHistory.offerLatest(id) ? digest() : null;
  }

  public synchronized Digest offer(SnapshotContent snapshot) {
    NativeHistory.offer(id, snapshot.message);
    return digest();
  }

  /** Of the offered snapshot. */
  public synchronized Digest digest() {
    return new Digest(NativeHistory.digestOfOffered(id));
  }

  /** The whole of the offered snapshot. */
  public synchronized SnapshotContent offered() {
    return new SnapshotContent(NativeHistory.offered(id));
  }

  /** Keeps the snapshot that was {@code offered} last. {@code millis} must never fall. */
  public synchronized Entry keep(long millis, Digest offered) {
    Entry entry = new Entry(offered.head.takenAtMillis(), NativeHistory.keep(id));
    entries.add(millis, entry);
    long bytes = dropTheRest();
    while (bytes > limit && entries.thin() != null) {
      bytes = dropTheRest();
    }
    return entry;
  }

  /** Keeps this one readable after it has been thinned out, until another is spared. */
  public synchronized void spare(Entry entry) {
    spared = entry.number;
  }

  private long dropTheRest() {
    LongStream listed = entries().stream().mapToLong(it -> it.number);
    return NativeHistory.retain(id, LongStream.concat(listed, LongStream.of(spared)).toArray());
  }

  /** Oldest first. */
  public synchronized List<Entry> entries() {
    return entries.entries();
  }

  /** All snapshots, oldest first. They are packed on the Java heap, and decoded on access. */
  public synchronized List<SnapshotContent> copy() {
    Map<Long, PackedSnapshot> bases = new HashMap<>();
    List<PackedSnapshot> all = new ArrayList<>();
    entries().forEach(entry -> all.add(Objects.requireNonNull(packed(entry, bases))));
    return Messages.view(all, it -> new SnapshotContent(it.unpack()));
  }

  /** {@code bases} has the whole snapshots that have been copied, by their numbers. */
  private synchronized @Nullable PackedSnapshot packed(
      Entry entry, Map<Long, PackedSnapshot> bases) {
    byte[] message = NativeHistory.packed(id, entry.number, false);
    if (message == null) {
      return null;
    }
    long base = Messages.of(message).packed().base();
    if (base == 0) {
      return bases.computeIfAbsent(entry.number, key -> new PackedSnapshot(message, null));
    }
    return new PackedSnapshot(
        message,
        bases.computeIfAbsent(
            base,
            key ->
                new PackedSnapshot(
                    Objects.requireNonNull(NativeHistory.packed(id, entry.number, true)), null)));
  }
}
