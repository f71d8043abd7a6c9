package io.heapstats.internal.jni;

/** The native core's entry points for heap graphs. What {@link Native} says holds here too. */
public final class NativeGraph {
  private NativeGraph() {}

  /**
   * Opens a graph that lasts until it is closed or {@code owner} is collected.
   *
   * @param tracker whose objects the graph is to know again; 0 for none
   * @param depth from {@link Depth#code}
   */
  public static native byte[] open(Object owner, long tracker, int depth, long[] request);

  public static native void close(long graph);

  /**
   * From now on no path goes through these, nor through the first {@code tracked} objects.
   *
   * @param fields a class's name and a field's in turn
   */
  public static native void ignore(
      long graph, String[] fields, String[] threads, int tracked, boolean soft);

  /** Here and below, {@code target} comes from {@link Subjects#encode}. */
  public static native long retainedBytes(long graph, byte[] target);

  /** A {@code Tally} of those objects, whether their holders are ignored or not. */
  public static native byte[] tally(long graph, byte[] target);

  /** For one object a trace for each holder, and for instances their merged paths. */
  public static native byte[] paths(long graph, byte[] target);

  /**
   * The holders of one object without some references and all that are like them. The object and
   * the {@code cuts} are the numbers that the hops of this graph have: two for each reference.
   */
  public static native byte[] holdersWithout(long graph, long object, long[] cuts);

  /** The holders of one object of each group. {@code groups} has that of each tracked object. */
  public static native byte[] explain(long graph, long[] groups);

  public static native byte[] suspects(long graph);

  public static native byte[] groups(long graph);

  /** The paths to these classes that grew in {@code runs}, and not in the idle time after them. */
  public static native byte[] grown(long before, long after, long idle, long[] classes, long runs);

  /** Does nothing. JDK 8 has no reachability fence, but a native call is one. */
  public static native void keep(Object object);
}
