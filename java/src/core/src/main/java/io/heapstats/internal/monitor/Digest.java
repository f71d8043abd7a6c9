package io.heapstats.internal.monitor;

import io.heapstats.HeapSnapshot;
import io.heapstats.LoaderInfo;
import io.heapstats.internal.Decoding;
import io.heapstats.internal.NativeHistory;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.schema.ContentRow;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The largest parts of a snapshot. It is small however many classes the JVM has. */
public final class Digest {
  /** Decoding a snapshot and answering from it takes up to so many times its message's length. */
  private static final int DECODING_FACTOR = 12;

  /** It has the facts and totals of the whole snapshot, but only some of its classes. */
  public final HeapSnapshot head;

  private final io.heapstats.internal.schema.Digest row;

  public Digest(byte[] message) {
    head = Decoding.snapshot(message);
    row = Messages.of(message).digest();
  }

  public static @Nullable Digest ofNullable(byte @Nullable [] message) {
    return message == null ? null : new Digest(message);
  }

  /**
   * Of the latest snapshot of any scope but {@code ALL}, with the classes of those ranks by bytes.
   * Null if there is none. The core must run.
   */
  public static @Nullable Digest ofLatestLive(int first, int end) {
    return ofNullable(NativeHistory.digestOfLatestLive(first, end));
  }

  /**
   * The bytes of each large loader's classes' instances, most first. It has no bootstrap loader.
   */
  public Map<LoaderInfo, Long> largestLoaders() {
    Map<Long, LoaderInfo> byId = new HashMap<>();
    head.loaders().forEach(it -> byId.put(it.info().id(), it.info()));
    Map<LoaderInfo, Long> largest = new LinkedHashMap<>();
    for (int i = 0; i < row.loadersLength(); i++) {
      ContentRow loader = row.loaders(i);
      long id = row.head().classList().loaders(loader.type()).id();
      largest.put(Objects.requireNonNull(byId.get(id)), loader.bytes());
    }
    return largest;
  }

  /** Whether the whole snapshot has references. */
  public boolean hasReferences() {
    return row.hasReferences();
  }

  public long loaderCount() {
    return row.loaderCount();
  }

  /** If it leaves out what only soft references hold, the bytes of that. */
  public long softBytes() {
    return row.softBytes();
  }

  /** The Java heap that it takes for a moment to work with the whole snapshot. */
  public long bytesToDecode() {
    return (long) DECODING_FACTOR * row.wholeLength();
  }
}
