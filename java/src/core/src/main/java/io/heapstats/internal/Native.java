package io.heapstats.internal;

import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/**
 * The native core's entry points, in {@code native/bridge/src/entry}. Call {@link Core#start()}
 * first. Each may throw {@code HeapStatsException}. A {@code byte[]} result is a {@code Message}.
 */
public final class Native {
  /** The states of an object in a census. */
  public static final byte REACHABLE = 0;

  public static final byte UNREACHABLE = 1;
  public static final byte FREED = 2;

  private Native() {}

  /** Starts the log and the class table, unless another copy of the jar has. */
  static native void start(String version, int release, int logLevel, String logFile);

  static native String runId();

  public static native String collector();

  /** Why the direct engine is not a default on this release and platform, if it is not. */
  static native @Nullable String whyUntested(int release);

  /**
   * Runs the direct engine's self-check, unless it has run.
   *
   * @param lie gives it a wrong expectation, so that tests can see the check fail
   */
  static native void proveDirect(boolean forGraphs, boolean lie);

  static native @Nullable String whyNotDirect(boolean forGraphs);

  /**
   * Finds out whether the collector can be hooked, unless that is known.
   *
   * @param canary an object of a class whose instances all have one size, which stays alive
   * @param lie gives it a wrong size, so that tests can see the check fail
   */
  static native void probeHooks(int release, Object canary, boolean lie);

  static native @Nullable String whyNotHooks();

  /** Whether this collector's LIVE and ALL are best left to the hooks. */
  static native boolean countsLiveByHook();

  /** {@code scope} counts LIVE, ALL, MARKED. For {@code request}, see {@link Core#request}. */
  public static native byte[] snapshot(int scope, boolean references, long[] request);

  public static native byte @Nullable [] latest();

  /** When that was taken; 0 if there is none. */
  public static native long latestMillis();

  /** Likewise for the latest snapshot of any scope but {@code ALL}. */
  public static native long latestLiveMillis();

  /** The count of the library's pauses in this JVM, and their nanoseconds. */
  public static native long[] pauses();

  /** Opens a queue of snapshots from the collector's cycles. */
  public static native long openCycles(boolean references, long[] request);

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
   * Stores each object's state in {@code states}, and in {@code totals} the count of other objects,
   * the pause in nanoseconds and 1 if the direct engine ran.
   */
  public static native void census(long tracker, long[] request, byte[] states, long[] totals);

  /** Forgets the freed objects, and stores {@link #FREED} at their positions in {@code states}. */
  public static native void forgetFreed(long tracker, byte[] states);
}
