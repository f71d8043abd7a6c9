package io.heapstats;

/** Something that works on some JVMs and not on others. Later releases may add constants. */
public enum Feature {
  /** {@link HeapStats#snapshot()} and {@link ObjectTracker}, on some engine. */
  SNAPSHOTS,

  /** {@link Engine#DIRECT} is the default engine. */
  DIRECT_ENGINE,

  /** {@link ClassTracker}. */
  CLASS_TRACKING,

  /** {@link Engine#GC_HOOK}, and so {@link HeapStats#onCollection} and {@link Scope#MARKED}. */
  GC_HOOK_ENGINE,

  /**
   * Profiles, {@link HeapStats#graph()} and {@link Leaks} run on {@link Engine#DIRECT}, and so see
   * all.
   */
  DIRECT_GRAPH,
  /** {@link HeapStats#profile(SnapshotOptions)} takes {@link SnapshotOptions#marked()}. */
  CONCURRENT_PROFILE
}
