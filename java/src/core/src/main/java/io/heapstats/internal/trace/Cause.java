package io.heapstats.internal.trace;

/** A known kind of leak, and what mends it. */
public final class Cause {
  public final String description;
  public final String fix;

  /** Whether it is true of any collection, so that it tells nothing unless there is a leak. */
  final boolean isCommonplace;

  Cause(String description, String fix) {
    this(description, fix, false);
  }

  Cause(String description, String fix, boolean isCommonplace) {
    this.description = description;
    this.fix = fix;
    this.isCommonplace = isCommonplace;
  }

  @Override
  public String toString() {
    return description + "\n" + fix;
  }
}
