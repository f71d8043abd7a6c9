package io.heapstats.internal.jni;

import org.jspecify.annotations.Nullable;

/**
 * The entry points for snapshots that stay in native memory. See {@link Native}.
 *
 * <p>A snapshot is first offered to a history. That takes no Java heap, which may have filled while
 * the snapshot was awaited. Until the next offer it can be read, or kept. Each offer returns
 * whether there was a snapshot.
 */
public final class NativeHistory {
  private NativeHistory() {}

  /** Opens a history that lasts until {@code owner} is collected. */
  public static native long open(Object owner);

  /** Takes a snapshot, and offers it. */
  public static native boolean snapshot(long history, long[] request);

  /** Offers the next snapshot of that queue. False if none comes in time, or the hooks are off. */
  public static native boolean awaitCycle(long history, long queue, long millis);

  public static native boolean offerLatest(long history);

  public static native boolean offer(long history, byte[] snapshot);

  public static native byte[] digestOfOffered(long history);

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

  /** With the classes of those ranks, from the latest live snapshot. Null if there is none. */
  public static native byte @Nullable [] digestOfLatestLive(int first, int end);

  /** The digest of what no soft reference is needed for, from a pause of the direct engine. */
  public static native byte[] stronglyHeld(long[] request);

  /** The same from a graph. */
  public static native byte[] stronglyHeldIn(long graph);
}
