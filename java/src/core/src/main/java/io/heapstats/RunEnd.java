package io.heapstats;

import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a run in a {@link Recording} has ended, if it has. */
public final class RunEnd {
  /** The ways to end. Later releases may add constants. */
  public enum Kind {
    /** It has not: the JVM still has the recording open. */
    RUNNING,
    /** The JVM has exited in order, or its monitor was closed. */
    CLEAN,
    /** The JVM has ended because of an {@code OutOfMemoryError}. */
    EXHAUSTION,
    /**
     * The recording just stops: the JVM was killed or has crashed. A copy that was made while it
     * ran looks the same.
     */
    ABRUPT,
    /** The recording does not say, or its last file is missing. */
    UNKNOWN
  }

  private final Kind kind;
  private final Instant time;
  private final @Nullable String blindness;

  RunEnd(Kind kind, Instant time, @Nullable String blindness) {
    this.kind = kind;
    this.time = time;
    this.blindness = blindness;
  }

  /** The way in which it has ended. */
  public Kind kind() {
    return kind;
  }

  /** The last time of which the recording has anything. */
  public Instant time() {
    return time;
  }

  /** Since when and why the monitor took no snapshots at the end; empty if it did. */
  public Optional<String> blindness() {
    return Optional.ofNullable(blindness);
  }

  /** One or two sentences. */
  @Override
  public String toString() {
    return sentence() + blindness().map(" "::concat).orElse("");
  }

  private String sentence() {
    switch (kind) {
      case RUNNING:
        return "It is still running, and was last recorded at " + time + ".";
      case CLEAN:
        return "It ended cleanly at " + time + ".";
      case EXHAUSTION:
        return "It ended by exhaustion at " + time + ".";
      case ABRUPT:
        return "It ended abruptly after "
            + time
            + ", by a kill or a crash, unless this is a copy"
            + " from while it ran.";
      default:
        return "The recording does not say how it ended. Its last entry is of " + time + ".";
    }
  }
}
