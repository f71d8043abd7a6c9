package io.heapstats.internal.recording;

/**
 * What has gone wrong in an incident. The public {@code Incident.Kind} has the same constants, and
 * explains them.
 */
public enum IncidentKind {
  HEAP,
  METASPACE,
  THREADS,
  NATIVE_MEMORY,
  DEADLOCK,
  OTHER
}
