package io.heapstats;

/** A known kind of leak, and what mends it. */
public final class LeakCause {
  private final String description;
  private final String fix;

  LeakCause(String description, String fix) {
    this.description = description;
    this.fix = fix;
  }

  /** What is going on, in a sentence or two. */
  public String description() {
    return description;
  }

  /** What to change. */
  public String fix() {
    return fix;
  }

  @Override
  public String toString() {
    return description + "\n" + fix;
  }
}
