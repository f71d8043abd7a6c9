package io.heapstats.internal;

/** The native core's entry points for heap graphs. What {@link Native} says holds here too. */
public final class NativeGraph {
  /** The kinds of target. This one's number is a position in the graph's tracker. */
  public static final int TRACKED = 0;

  public static final int LOADER = 1;
  public static final int INSTANCES = 2;
  public static final int SUBTYPES = 3;

  private NativeGraph() {}

  /**
   * Opens a graph that lasts until it is closed or {@code owner} is collected.
   *
   * @param tracker whose objects the graph is to know again; 0 for none
   */
  public static native byte[] open(Object owner, long tracker, long[] request);

  public static native void close(long graph);

  /**
   * From now on no path goes through these, nor through the first {@code tracked} objects.
   *
   * @param fields a class's name and a field's in turn
   */
  public static native void ignore(
      long graph, String[] fields, String[] threads, int tracked, boolean soft);

  public static native long retainedBytes(long graph, int kind, long number);

  /** The count and the own bytes of that class's instances, whoever holds them. */
  public static native long[] tally(long graph, long type, boolean withSubtypes);

  /** For one object a trace for each holder, and for instances their merged paths. */
  public static native byte[] paths(long graph, int kind, long number);

  /** The holders of one object of each group. {@code groups} has that of each tracked object. */
  public static native byte[] explain(long graph, long[] groups);

  public static native byte[] suspects(long graph);

  public static native byte[] groups(long graph);

  /** The paths to these classes that grew in {@code runs}, and not in the idle time after them. */
  public static native byte[] grown(long before, long after, long idle, long[] classes, long runs);

  /** Does nothing. JDK 8 has no reachability fence, but a native call is one. */
  public static native void keep(Object object);

  /** Forces a collection; false if the collector ran none. */
  public static native boolean collect();
}
