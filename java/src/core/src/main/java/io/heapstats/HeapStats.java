package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Native;

/**
 * Counts what is on this JVM's heap. The native library is loaded at the first call.
 *
 * <pre>{@code
 * HeapSnapshot before = HeapStats.snapshot();
 * shop.checkOut();
 * System.out.println(HeapStats.snapshot().since(before));
 * }</pre>
 */
public final class HeapStats {
  private HeapStats() {}

  /**
   * Counts the live objects by class, on the best engine that this JVM allows.
   *
   * @throws HeapStatsException if the library cannot run here, or the walk passes a limit
   */
  public static HeapSnapshot snapshot() {
    return snapshot(SnapshotOptions.live());
  }

  /**
   * Counts what {@code options} ask for. Snapshots are taken one at a time.
   *
   * @throws HeapStatsException if the library or the chosen engine cannot run here, or the walk
   *     passes a limit
   */
  public static HeapSnapshot snapshot(SnapshotOptions options) {
    long[] request = Core.start().request(options.engine);
    // Not inside `new`, which allocates first: the snapshot would count itself.
    byte[] message = Native.snapshot(options.scope == Scope.LIVE, options.references, request);
    return new HeapSnapshot(message);
  }

  /** What works on this JVM, and why the rest does not. It never throws. */
  public static Capabilities capabilities() {
    return new Capabilities();
  }
}
