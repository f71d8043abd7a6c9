package io.heapstats.internal.figures;

/**
 * A number that the monitor keeps of the JVM and its process. The public {@code Figure} has the
 * same constants, and explains them.
 */
public enum Gauge {
  HEAP_USED,
  HEAP_LIVE,
  HEAP_MONITOR,
  HEAP_COMMITTED,
  HEAP_MAX,
  METASPACE_USED,
  METASPACE_COMMITTED,
  METASPACE_MAX,
  CLASSES,
  LOADERS,
  THREADS,
  COLLECTIONS,
  COLLECTION_MILLIS,
  RESIDENT,
  CONTAINER_USED,
  CONTAINER_LIMIT,
  DIRECT_BYTES,
  DIRECT_BUFFERS,
  DIRECT_MAX,
  MAPPED_BYTES,
  NATIVE_TRACKED,
  HEAP_RESIDENT
}
