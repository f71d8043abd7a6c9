package io.heapstats;

import io.heapstats.internal.trace.Cause;
import org.jspecify.annotations.Nullable;

/** A known kind of leak, and what mends it. */
public final class LeakCause {
  private final Cause cause;

  LeakCause(Cause cause) {
    this.cause = cause;
  }

  /** What is going on, in a sentence or two. */
  public String description() {
    return cause.description;
  }

  /** What to change. */
  public String fix() {
    return cause.fix;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LeakCause && cause.equals(((LeakCause) other).cause);
  }

  @Override
  public int hashCode() {
    return cause.hashCode();
  }

  @Override
  public String toString() {
    return cause.toString();
  }
}
