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
  public static native long open(String folder, long limit, long[] request);

  /** Why a flag may end the JVM before an exhaustion has its incident; null if none can. */
  public static native @Nullable String whyTooLate();

  public static native void append(long recorder, byte[] message);

  /** The snapshot that a {@link NativeHistory} keeps under that number. */
  public static native void appendSnapshot(long recorder, long history, long number);

  /** With the latest snapshot, and the suspects of {@code graph} unless that is 0. */
  public static native void appendIncident(
      long recorder,
      String kind,
      String description,
      boolean isProvisional,
      long atMillis,
      long graph);

  /** Records why the monitor takes no snapshots from now on, or with null that it does again. */
  public static native void setBlindness(long recorder, @Nullable String reason);

  public static native void close(long recorder);
}
