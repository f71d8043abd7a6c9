package io.heapstats;

import java.util.Collections;
import java.util.Map;

/**
 * The figures of the latest snapshot of live objects and of the running {@link HeapMonitor}, for
 * JMX. Reading them pauses nothing. Later releases may add methods, so do not implement it.
 *
 * <p>{@link HeapStats#registerMXBean()} names it {@code io.heapstats:type=HeapStats}, and adds
 * {@code ,copy=2} if that is taken. Each {@link Alert} is a notification, of a type such as {@code
 * heapstats.alert.growth}.
 */
public interface HeapStatsMXBean {
  /** It is -1 before the first snapshot. */
  long getLiveBytes();

  /** It is -1 before the first snapshot. */
  long getLiveInstances();

  /** The most that the heap can have. */
  long getMaxHeapBytes();

  /** It is not a number before the first snapshot. */
  double getSnapshotAgeSeconds();

  /** The ten largest classes, by name and over all loaders. */
  Map<String, Long> getTopClassBytes();

  /**
   * The five largest holders in the monitor's latest profile, by their {@link Holding#name()}. It
   * is empty before the first.
   */
  default Map<String, Long> getTopHolderBytes() {
    return Collections.emptyMap();
  }

  /** Of all that keeps growing. */
  long getGrowthBytesPerMinute();

  /** The ten classes that grow fastest. */
  Map<String, Long> getTopGrowthBytesPerMinute();

  /** The four holders that grow fastest. It is empty where the monitor knows only classes. */
  default Map<String, Long> getTopHolderGrowthBytesPerMinute() {
    return Collections.emptyMap();
  }

  /** Whether the monitor has raised an alert for growth, and that growth goes on. */
  boolean isLeaking();

  /** For each {@link Alert.Kind} that was raised, when that last was, since 1970. */
  Map<String, Long> getLastAlertMillis();

  /** It is -1 before the first snapshot. */
  long getLoaderCount();

  /** Since the JVM started. */
  long getUnloadedClassCount();

  /**
   * How often a snapshot, profile, graph or census has stopped the application, whoever asked for
   * it.
   */
  long getPauseCount();

  /** Their time. */
  double getPauseSeconds();

  /**
   * Counts the live objects, and returns the table of the largest classes.
   *
   * @throws IllegalStateException if the pause budget is spent, or the snapshot fails
   */
  String snapshot();

  /**
   * Takes a profile, and returns the table of the largest holders.
   *
   * @throws IllegalStateException if the pause budget is spent, or the profile fails
   */
  default String profile() {
    throw new IllegalStateException("This bean takes no profiles.");
  }
}
