package io.heapstats.internal.recording;

/**
 * How a run has ended. The public {@code RunEnd.Kind} has the same constants, and explains them.
 */
public enum Ending {
  RUNNING,
  CLEAN,
  EXHAUSTION,
  ABRUPT,
  UNKNOWN
}
