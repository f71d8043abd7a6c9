package io.heapstats.internal.profile;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeGraph;
import io.heapstats.internal.jni.NativeProfile;
import io.heapstats.internal.jni.NativeRecorder;
import io.heapstats.internal.jni.Wish;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Profiles in native memory, where they are no part of the heap that they describe. The native part
 * goes when this object has been collected, and a synchronized method keeps it alive during its
 * call.
 */
public final class ProfileShelf {
  private final long id;

  public ProfileShelf() {
    Core.start();
    id = NativeProfile.openShelf(this);
  }

  /** Takes a profile with at most so many paths, and returns its number, which is never 0. */
  public long take(Wish wish, int paths) {
    long number = NativeProfile.shelve(id, Core.start().request(wish), paths);
    NativeGraph.keep(this);
    return number;
  }

  /** A copy on the Java heap. Null if it has been removed. */
  public synchronized @Nullable ProfileContent get(long number) {
    byte[] message = NativeProfile.get(id, number);
    return message == null ? null : new ProfileContent(message);
  }

  /** Lays those profiles over one another. None may have been removed. */
  public Attribution compare(List<Long> numbers) {
    return Attribution.of(Messages.view(numbers, number -> Objects.requireNonNull(get(number))));
  }

  public synchronized void remove(long number) {
    NativeProfile.remove(id, number);
  }

  /** See {@link NativeRecorder#appendProfile}. */
  public synchronized void appendTo(
      long recorder, long latest, long beforeLatest, long beforeNext) {
    NativeRecorder.appendProfile(recorder, id, latest, beforeLatest, beforeNext);
  }
}
