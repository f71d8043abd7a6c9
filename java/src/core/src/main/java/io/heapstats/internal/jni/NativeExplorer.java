package io.heapstats.internal.jni;

/**
 * The entry points for single objects, totals and the other views of an open graph. See {@link
 * Native}.
 */
public final class NativeExplorer {
  private NativeExplorer() {}

  /** Builds the indexes now that the next four methods would build at their first calls. */
  public static native void prepare(long graph);

  /** {@code listing} comes from {@link Listing#encode}. */
  public static native byte[] page(long graph, byte[] listing);

  /** The best path to one object. */
  public static native byte[] trace(long graph, long object);

  /** The merged paths to the instances of a class. */
  public static native byte[] paths(long graph, byte[] target);

  /** {@code grouping} comes from {@link Grouping#code}. */
  public static native byte[] totals(long graph, int grouping);

  public static native byte[] waste(long graph);

  public static native byte[] snapshot(long graph);

  /** With at most that many paths. */
  public static native byte[] profile(long graph, int paths);
}
