package io.heapstats.internal.monitor;

import io.heapstats.internal.recording.PackedSnapshot;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Snapshots, packed, and bounded in number and in bytes. */
public final class History {
  private static final int CAPACITY = 100;
  private static final long MAX_BYTES = 32 << 20;

  private final Timeline<PackedSnapshot> snapshots = new Timeline<>(CAPACITY);
  private final long limit;
  private @Nullable PackedSnapshot last;

  public History(long maxHeap) {
    limit = Math.min(MAX_BYTES, maxHeap / 100);
  }

  public PackedSnapshot add(long millis, byte[] snapshot) {
    PackedSnapshot packed = PackedSnapshot.of(snapshot, last);
    last = packed;
    snapshots.add(millis, packed);
    boolean canThin = true;
    while (canThin && footprint() > limit) {
      canThin = snapshots.thin();
    }
    return packed;
  }

  /** A copy, oldest first. */
  public List<PackedSnapshot> entries() {
    return snapshots.entries();
  }

  /** What its {@code byte[]}s take on the heap. */
  public long footprint() {
    return entries().stream()
        .flatMap(packed -> Stream.of(packed, packed.base))
        .filter(Objects::nonNull)
        .distinct()
        .mapToLong(packed -> packed.message.length)
        .sum();
  }
}
