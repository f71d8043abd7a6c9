package io.heapstats.internal.jni;

/** What a snapshot counts. The public {@code Scope} has the same constants, and explains them. */
public enum ScopeKind {
  LIVE,
  ALL,
  MARKED
}
