package io.heapstats.internal.trace;

/** A known kind of leak, and what mends it. */
public final class Cause {
  public final String description;
  public final String fix;

  Cause(String description, String fix) {
    this.description = description;
    this.fix = fix;
  }

  @Override
  public String toString() {
    return description + "\n" + fix;
  }
}
