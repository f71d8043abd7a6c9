package io.heapstats.internal;

import org.jspecify.annotations.Nullable;

/**
 * The entry points for snapshots that stay in native memory. See {@link Native}.
 *
 * <p>A snapshot is first offered to a history, which gives Java its {@code Digest}. Until the next
 * offer it can be kept, or be had whole.
 */
public final class NativeHistory {
  private NativeHistory() {}

  /** Opens a history that lasts until {@code owner} is collected. */
  public static native long open(Object owner);

  /** Takes and offers a snapshot of the scope {@code MARKED}, or else {@code LIVE}. */
  public static native byte[] snapshot(
      long history, boolean marked, boolean references, long[] request);

  /** Offers the next snapshot of that queue. Null if none comes in time, or the hooks are off. */
  public static native byte @Nullable [] awaitCycle(long history, long queue, long millis);

  /** Null if no snapshot has been taken. */
  public static native byte @Nullable [] offerLatest(long history);

  public static native byte[] offer(long history, byte[] snapshot);

  /** The whole of the offered snapshot. */
  public static native byte[] offered(long history);

  /** Keeps the offered snapshot, and returns its number. */
  public static native long keep(long history);

  /** Keeps only these, and returns the bytes that they take packed. */
  public static native long retain(long history, long[] numbers);

  /** A kept snapshot in its packed form, or the base of that. Null if there is none. */
  public static native byte @Nullable [] packed(long history, long number, boolean ofBase);

  /** Null if that snapshot is no longer kept. */
  public static native byte @Nullable [] digest(long history, long number);

  /** With the classes of those ranks, from the latest snapshot. Null if there is none. */
  public static native byte @Nullable [] digestOfLatest(int first, int end);

  /** The digest of what no soft reference is needed for, from a pause of the direct engine. */
  public static native byte[] stronglyHeld(long[] request);

  /** The same from a graph. */
  public static native byte[] stronglyHeldIn(long graph);
}
