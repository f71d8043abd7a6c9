package io.heapstats;

import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.PauseBudget.Need;
import org.jspecify.annotations.Nullable;

/**
 * Finds out how much only soft references hold. A snapshot counts that as live, but the collector
 * takes it back before the heap runs out, so it is no reason for an alert.
 */
final class SoftWatch {
  /** Less than one part in so many of the heap changes no alert. */
  private static final int LEAST_PART = 100;

  private final MonitorPauses pauses;
  private final long patience;
  private boolean matters;
  private long lookedAt;

  /** For {@code patience} milliseconds after a look, its result stands in for a new one. */
  SoftWatch(MonitorPauses pauses, long patience) {
    this.pauses = pauses;
    this.patience = patience;
  }

  /** Whether soft references held much at the last look, and that was not long ago. */
  boolean matters(long now) {
    return matters && now - lookedAt <= patience;
  }

  /** The heap without what only they hold. Null if that is little, or the budget allows no look. */
  @Nullable Digest look(Need need, long now) {
    Digest strong = pauses.stronglyHeld(need);
    if (strong != null) {
      lookedAt = now;
      matters = strong.softBytes() >= Runtime.getRuntime().maxMemory() / LEAST_PART;
    }
    return matters ? strong : null;
  }
}
