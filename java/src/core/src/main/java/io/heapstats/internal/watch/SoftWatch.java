package io.heapstats.internal.watch;

import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.snapshot.Digest;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how much only soft references hold. A snapshot counts that as live, but the collector
 * takes it back before the heap runs out, so it is no reason for an alert.
 */
public final class SoftWatch {
  /** Less than one part in so many of the heap changes no alert. */
  private static final int LEAST_PART = 100;

  private final MonitorPauses pauses;
  private final long patience;
  private volatile long softBytes;
  private volatile long lookedAt;

  /** For {@code patience} milliseconds after a look, its result stands in for a new one. */
  SoftWatch(MonitorPauses pauses, long patience) {
    this.pauses = pauses;
    this.patience = patience;
  }

  static boolean isMuch(long softBytes) {
    return softBytes >= Runtime.getRuntime().maxMemory() / LEAST_PART;
  }

  /** Whether soft references held much at the last look, and that was not long ago. */
  boolean matters(long now) {
    return bytes(now) > 0;
  }

  /** What they held then; 0 unless it {@link #matters}. Any thread may ask. */
  public long bytes(long now) {
    return now - lookedAt <= patience ? softBytes : 0;
  }

  /** The heap without what only they hold. Null if that is little, or the budget allows no look. */
  @Nullable Digest look(Need need, long now) {
    Digest strong = pauses.stronglyHeld(need);
    if (strong != null) {
      lookedAt = now;
      softBytes = isMuch(strong.softBytes()) ? strong.softBytes() : 0;
    }
    return softBytes > 0 ? strong : null;
  }
}
