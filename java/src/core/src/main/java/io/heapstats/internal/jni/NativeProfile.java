package io.heapstats.internal.jni;

import org.jspecify.annotations.Nullable;

/** The entry points for profiles. See {@link Native}. */
public final class NativeProfile {
  private NativeProfile() {}

  /** Takes a profile with at most so many paths. */
  public static native byte[] take(long[] request, int paths);

  /** Opens a shelf for profiles in native memory, which lasts until {@code owner} is collected. */
  public static native long openShelf(Object owner);

  /** As {@link #take}, but it puts the profile on the shelf and returns its number there. */
  public static native long shelve(long shelf, long[] request, int paths);

  /** Null if the shelf has no such profile. */
  public static native byte @Nullable [] get(long shelf, long number);

  public static native void remove(long shelf, long number);
}
