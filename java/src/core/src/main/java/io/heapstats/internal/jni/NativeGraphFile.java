package io.heapstats.internal.jni;

/**
 * The entry points for graphs on disk. See {@link Native}. The message of a failure of the kind
 * {@code IO} only says why, and does not name the file.
 */
public final class NativeGraphFile {
  private NativeGraphFile() {}

  /** Writes this JVM's graph while it traces the heap, and returns the pause in nanoseconds. */
  public static native long save(String path, long[] request);

  public static native void write(long graph, String path);

  /** As {@link NativeGraph#open}, from a graph file or a heap dump. */
  public static native byte[] read(Object owner, String path, boolean showsKeys, long[] request);

  /** How far the latest {@link #read} has got. */
  public static native int percentRead();
}
