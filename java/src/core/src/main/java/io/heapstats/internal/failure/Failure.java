package io.heapstats.internal.failure;

import io.heapstats.internal.calls.FailureKind;

/**
 * A failure below the public API, which turns it into a {@code HeapStatsException}. The native core
 * throws it too. Its message gives people the cause and the remedy, and code decides by its kind.
 */
public final class Failure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The constants of {@code FailureKind} in {@code calls.fbs}. */
  public enum Kind {
    /** This JVM or platform cannot do it. */
    UNSUPPORTED,
    /** A setting is not valid. */
    BAD_SETTING,
    /** The work would pass a limit of time, size or native memory. */
    LIMIT,
    /** The Java heap has no room for the result. */
    HEAP_FULL,
    /** The collector has ignored the request for a collection. */
    NO_COLLECTION,
    /** A file cannot be written. */
    IO,
    /** The JVM or the library has done what it should not. */
    UNEXPECTED
  }

  private final Kind kind;

  public Failure(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Failure(Kind kind, String message, Throwable cause) {
    super(message, cause);
    this.kind = kind;
  }

  /** The native core calls this, with a constant of {@link FailureKind}. */
  Failure(int kind, String message) {
    this(Kind.valueOf(FailureKind.name(kind)), message);
  }

  public Kind kind() {
    return kind;
  }
}
