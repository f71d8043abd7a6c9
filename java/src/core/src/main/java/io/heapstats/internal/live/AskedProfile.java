package io.heapstats.internal.live;

import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.profile.ProfileShelf;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A profile that somebody has asked for. It is in native memory until it is read. */
public final class AskedProfile {
  /** So many paths are finer than a drawing can show, and take about half a megabyte. */
  public static final int PATHS = 4096;

  public final long takenAtMillis;
  public final long totalBytes;
  final long pauseNanos;
  private final ProfileShelf shelf;
  private final long number;

  AskedProfile(ProfileShelf shelf, Wish wish) {
    this.shelf = shelf;
    number = shelf.take(wish, PATHS);
    try {
      ProfileContent content = Objects.requireNonNull(content());
      takenAtMillis = content.takenAtMillis();
      totalBytes = content.totalBytes();
      pauseNanos = content.pauseNanos();
    } catch (OutOfMemoryError e) {
      shelf.remove(number);
      throw e;
    }
  }

  /** A copy on the Java heap. Null once later ones have taken its place. */
  public @Nullable ProfileContent content() {
    return shelf.get(number);
  }

  void drop() {
    shelf.remove(number);
  }
}
