package io.heapstats.internal.budget;

import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.history.History;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.Digest;
import java.util.concurrent.TimeUnit;

/**
 * The snapshots that the collector's own cycles give a monitor.
 *
 * <p>A concurrent cycle is counted with no pause, but not for free, and a busy collector runs ten
 * in a second. So the feed has a budget of processor time, and while that is spent no cycle is
 * counted at all.
 */
final class CycleFeed {
  /**
   * Counting, packing and judging a snapshot takes about so much, and so much more for each object.
   */
  private static final long NANOS_PER_SNAPSHOT = TimeUnit.MILLISECONDS.toNanos(10);

  private static final long NANOS_PER_OBJECT = 10;

  /** After a calm time, so many snapshots of a small heap may come one after another. */
  private static final int BURST = 5;

  /** Its share of one processor is one part in so many of the pause budget's share. */
  private static final int SHARE_PART = 4;

  private final Core core = Core.start();
  private final PauseBudget work;

  /** The native queue; 0 while no cycle is wanted. */
  private long queue;

  CycleFeed(double pauseShare) {
    work = new PauseBudget(pauseShare / SHARE_PART, BURST * NANOS_PER_SNAPSHOT, System.nanoTime());
  }

  /**
   * Whether it wants cycles now. The other collectors are counted in a pause, which has its own
   * budget.
   */
  boolean isAffordable() {
    return !core.hasConcurrentCycles() || work.allows(0, Need.ROUTINE, System.nanoTime());
  }

  /** It has given this snapshot. */
  void charge(Digest snapshot) {
    work.spend(
        NANOS_PER_SNAPSHOT + NANOS_PER_OBJECT * snapshot.head.totalInstances(), System.nanoTime());
  }

  /** From now on cycles are counted, if the hooks run. */
  void open() {
    if (queue == 0 && !core.whyNotHooks().isPresent()) {
      queue = Native.openCycles(core.request(Wish.of(ScopeKind.MARKED, false)));
    }
  }

  boolean isOpen() {
    return queue != 0;
  }

  /** See {@link Native#allowPauses}. It must be open, and allocates nothing. */
  long allowPauses(long nanos) {
    return Native.allowPauses(queue, nanos);
  }

  /**
   * Whether a cycle has offered a snapshot to {@code history} within that time. It allocates
   * nothing.
   */
  boolean await(History history, long millis) {
    if (queue == 0 || core.whyNotHooks().isPresent()) {
      Daemons.rest(millis);
      return false;
    }
    return history.awaitCycle(queue, millis);
  }

  void close() {
    if (queue != 0) {
      Native.closeCycles(queue);
    }
    queue = 0;
  }
}
