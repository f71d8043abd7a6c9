package io.heapstats.internal.jni;

import org.jspecify.annotations.Nullable;

/** The entry points that write a recording. See {@link Native}. */
public final class NativeRecorder {
  private NativeRecorder() {}

  /**
   * From now on an exhaustion is recorded in {@code folder}. It makes no file yet. It runs the
   * engines' self-checks, for which a full heap would have no room.
   *
   * @param request how the report of an exhaustion is to look at the heap
   */
  public static native long open(String folder, long limit, boolean savesGraphs, long[] request);

  /** Why a flag may end the JVM before an exhaustion has its incident; null if none can. */
  public static native @Nullable String whyTooLate();

  /**
   * The incident of this JVM's latest exhaustion; null if none has been recorded. If it is longer
   * than {@code mostBytes}, it comes without its threads and its look at the heap.
   */
  public static native byte @Nullable [] latestExhaustion(int mostBytes);

  public static native void append(long recorder, byte[] message);

  /** The snapshot that a {@link NativeHistory} keeps under that number. */
  public static native void appendSnapshot(long recorder, long history, long number);

  /**
   * Appends the profile that a {@link NativeProfile} shelf has under the number {@code latest}.
   * Incidents get it from now on, with {@code beforeLatest} to compare it with. One that takes a
   * profile of its own gets {@code beforeNext}. 0 stands for none.
   */
  public static native void appendProfile(
      long recorder, long shelf, long latest, long beforeLatest, long beforeNext);

  /** With the latest snapshot and profile. */
  public static native void appendIncident(
      long recorder, String kind, String description, boolean isProvisional, long atMillis);

  /** Records why the monitor takes no snapshots from now on, or with null that it does again. */
  public static native void setBlindness(long recorder, @Nullable String reason);

  public static native void close(long recorder);
}
