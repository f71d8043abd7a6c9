package io.heapstats;

/**
 * A number that the monitor keeps of the JVM and its process. Each is in bytes, unless it is said
 * to be a count or a time. Later releases may add constants.
 */
public enum Figure {
  /** With garbage. */
  HEAP_USED,
  /** The total of the latest snapshot. */
  HEAP_LIVE,
  /**
   * The part of that which is the monitor's own history, as {@code byte[]} and {@code long[]}. It
   * is 0 unless a recording's monitor has kept its history on the Java heap.
   */
  HEAP_MONITOR,
  /** What the JVM has taken from the system for the heap. */
  HEAP_COMMITTED,
  /** The most that the heap can have. */
  HEAP_MAX,
  /** What classes take outside the heap. */
  METASPACE_USED,
  /** What the JVM has taken for them. */
  METASPACE_COMMITTED,
  /** Known only under {@code -XX:MaxMetaspaceSize}. */
  METASPACE_MAX,
  /** The count of loaded classes. */
  CLASSES,
  /** The count of class loaders in the latest snapshot. */
  LOADERS,
  /** The count of platform threads. */
  THREADS,
  /** The count of the collector's pauses so far. */
  COLLECTIONS,
  /** Their time, in milliseconds. */
  COLLECTION_MILLIS,
  /** The process's resident size. Unlike {@code ps}, it counts each page of ZGC's heap once. */
  RESIDENT,
  /** The container's use, without the page cache. Known only if it has a limit. */
  CONTAINER_USED,
  /** Past this the kernel kills. */
  CONTAINER_LIMIT,
  /** In direct buffers. */
  DIRECT_BYTES,
  /** The count of direct buffers. */
  DIRECT_BUFFERS,
  /** The most that direct buffers can have. */
  DIRECT_MAX,
  /** In mapped buffers. */
  MAPPED_BYTES,
  /** All that the JVM has committed. Known only under {@code -XX:NativeMemoryTracking}. */
  NATIVE_TRACKED,
  /** The part of the resident size that is the heap. */
  HEAP_RESIDENT
}
