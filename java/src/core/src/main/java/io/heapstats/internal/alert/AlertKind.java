package io.heapstats.internal.alert;

/**
 * What an alert is about. The public {@code Alert.Kind} has the same constants, and explains them.
 */
public enum AlertKind {
  GROWTH,
  GROWTH_OUTSIDE_HEAP,
  CLASS_SHARE,
  HEAP_THRESHOLD,
  METASPACE_THRESHOLD,
  CONTAINER_LIMIT,
  STALE_LOADER,
  DEADLOCK,
  OTHER
}
