package io.heapstats.internal.history;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Timeline;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.profile.ProfileShelf;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A monitor's profiles, thinner with age. They are in native memory, and come to the Java heap one
 * at a time. One thread adds, and any may read.
 */
public final class ProfileHistory {
  /** So many paths reach down to about a thousandth of a typical heap. */
  public static final int PATHS = 1024;

  public static final int CAPACITY = 12;

  /** About what {@link #compare} takes of the Java heap for a moment. */
  public static final long BYTES_TO_COMPARE = 2 << 20;

  /** With more than one part in so many unplaced, a profile would read as a fall and a new rise. */
  private static final int USELESS_PART = 5;

  private final ProfileShelf shelf = new ProfileShelf();
  private final Timeline<Entry> entries = new Timeline<>(CAPACITY);

  /** One kept profile. */
  public final class Entry {
    public final long takenAtMillis;
    public final long totalBytes;
    public final long pauseNanos;
    private final long unplacedBytes;

    /**
     * Whether it was taken beside a cycle, so that its pauses say nothing of the size of the heap.
     */
    public final boolean isConcurrent;

    private final long number;

    private Entry(long number, ProfileContent profile) {
      this.number = number;
      takenAtMillis = profile.takenAtMillis();
      totalBytes = profile.totalBytes();
      pauseNanos = profile.pauseNanos();
      unplacedBytes = profile.unplacedBytes();
      isConcurrent = profile.scope() == ScopeKind.MARKED;
    }

    /** Whether more than one part in so many has no path, and more than a megabyte. */
    public boolean isPatchy(int part) {
      return unplacedBytes > Math.max(1 << 20, totalBytes / part);
    }

    /** Null once the history has dropped it. */
    public @Nullable ProfileContent profile() {
      return shelf.get(number);
    }
  }

  /** Takes a profile and keeps it. {@code awaitRoom} runs before it touches the Java heap. */
  public Entry take(Wish wish, Runnable awaitRoom) {
    long number = shelf.take(wish, PATHS);
    long millis = System.nanoTime() / 1_000_000;
    awaitRoom.run();
    Entry entry = new Entry(number, Objects.requireNonNull(shelf.get(number)));
    if (entry.isPatchy(USELESS_PART)) {
      shelf.remove(number);
      throw new Failure(Failure.Kind.LIMIT, "The heap has changed too much during a profile.");
    }
    synchronized (this) {
      Entry dropped = entries.add(millis, entry);
      if (dropped != null) {
        shelf.remove(dropped.number);
      }
    }
    return entry;
  }

  /** Oldest first. */
  public synchronized List<Entry> entries() {
    return entries.entries();
  }

  public synchronized Optional<Entry> latest() {
    return entries().stream().reduce((earlier, later) -> later);
  }

  /** For each entry a time in milliseconds, by a clock that is never set. */
  public synchronized long[] times() {
    return entries.times();
  }

  /** All profiles from that position on, laid over one another. There must be at least one. */
  public synchronized Attribution compare(int first) {
    List<Entry> all = entries();
    return shelf.compare(Messages.map(all.subList(first, all.size()), entry -> entry.number));
  }

  /** See {@link NativeRecorder#appendProfile}. The profiles are given by their positions. */
  public synchronized void appendLatestTo(long recorder, int beforeLatest, int beforeNext) {
    List<Entry> all = entries();
    shelf.appendTo(
        recorder,
        all.get(all.size() - 1).number,
        beforeLatest < 0 ? 0 : all.get(beforeLatest).number,
        all.get(beforeNext).number);
  }

  /** All profiles on the Java heap, oldest first. */
  public synchronized List<ProfileContent> copy() {
    return Messages.map(entries(), entry -> Objects.requireNonNull(entry.profile()));
  }
}
