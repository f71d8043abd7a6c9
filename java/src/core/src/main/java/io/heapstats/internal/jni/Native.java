package io.heapstats.internal.jni;

import io.heapstats.internal.calls.ObjectState;
import io.heapstats.internal.calls.PauseTotals;
import io.heapstats.internal.failure.Failure;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The native core's entry points, in {@code native/bridge/src/entry}. Call {@link Core#start()}
 * first. Each may throw a {@link Failure}. A {@code request} comes from {@link Core#request}. A
 * {@code byte[]} result is a {@code Message} of {@code heapstats.fbs}, unless a table of {@code
 * calls.fbs} is named.
 */
public final class Native {
  private Native() {}

  /**
   * Takes a {@code Startup} and returns a {@code Started}. It starts the log and the class table,
   * unless another copy of the jar has.
   *
   * @param canary an object that stays alive, of a class whose instances all have one size
   */
  static native byte[] start(byte[] startup, Object canary);

  /** It runs the engine's self-check unless that has run, and so do the next three. */
  static native @Nullable String whyNotDirect(long[] request);

  static native @Nullable String whyNotDirectGraph(long[] request);

  static native @Nullable String whyNotConcurrentProfile(long[] request);

  static native @Nullable String whyNotHooks(long[] request);

  static native boolean countsLiveByHook(long[] request);

  public static native byte[] snapshot(long[] request);

  /** Runs a collection of the whole heap, or fails with {@link Failure.Kind#NO_COLLECTION}. */
  public static native void collect(long[] request);

  public static native byte @Nullable [] latest();

  /** When that was taken; 0 if there is none. */
  public static native long latestMillis();

  /** Likewise for the latest snapshot of any scope but {@code ALL}. */
  public static native long latestLiveMillis();

  /** How often and how long the library has stopped this JVM. */
  public static PauseTotals pauseTotals() {
    return PauseTotals.getRootAsPauseTotals(ByteBuffer.wrap(pauses()));
  }

  private static native byte[] pauses();

  /** Opens a queue of snapshots from the collector's cycles. */
  public static native long openCycles(long[] request);

  /** Blocks until there is one. Null once the queue is closed or the hooks are off. */
  public static native byte @Nullable [] awaitCycle(long queue, boolean references);

  /**
   * From now on counts for this queue add at most {@code nanos} to the collector's pauses, all
   * together. Returns what they have added since the last call.
   */
  public static native long allowPauses(long queue, long nanos);

  public static native long droppedCycles(long queue);

  public static native void closeCycles(long queue);

  /** The id of a class; -1 if it has none yet, and so is in no result. */
  public static native long idOf(Class<?> type);

  /**
   * Opens a queue of unloads that lasts until it is closed or {@code owner} is collected.
   *
   * @param awaited whether it is for {@link #awaitUnload}
   */
  public static native long openQueue(Object owner, boolean awaited);

  /** From then on it keeps only the latest so many. */
  public static native void limitQueue(long queue, int classes);

  /** From then on the queue is empty, and its counts are 0. */
  public static native void closeQueue(long queue);

  /** Blocks until the queue has something or is closed. */
  public static native void awaitUnload(long queue);

  public static native byte[] drain(long queue);

  public static native long unloadedCount(long queue);

  public static native long droppedCount(long queue);

  public static native long unloadedSubclassCount(long queue, String baseName);

  public static native byte[] loaded();

  public static native byte[] loaders();

  /** A list of just this loader, after setting its label if one is given. */
  public static native byte[] loader(@Nullable ClassLoader loader, @Nullable String label);

  /** The array may end in nulls. */
  public static native @Nullable Class<?>[] subclassesOfId(long base);

  /** The array may end in nulls. */
  public static native @Nullable Class<?>[] subclassesOfName(String base);

  public static native long openTracker(Object owner);

  public static native void closeTracker(long tracker);

  public static native void track(long tracker, Object object);

  /** False if the reference has been cleared. */
  public static native boolean trackReferent(long tracker, Reference<?> reference);

  /**
   * Stores each object's {@link ObjectState} in {@code states}, and returns a {@code CensusTotals}.
   */
  public static native byte[] census(long tracker, long[] request, byte[] states);

  /**
   * Forgets the freed objects, and stores {@link ObjectState#FREED} at their positions in {@code
   * states}.
   */
  public static native void forgetFreed(long tracker, byte[] states);
}
