package io.heapstats.internal.budget;

/** Why a snapshot that was due has not been taken or judged. */
public enum Obstacle {
  FULL_HEAP,
  PAUSE_LIMIT,
  PAUSE_BUDGET,
  NOT_REQUESTED,
  FAILURE
}
