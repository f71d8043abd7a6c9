package io.heapstats.internal.snapshot;

import io.heapstats.internal.schema.LoaderRow;
import org.jspecify.annotations.Nullable;

/**
 * One loader, with its classes and their instances, as the public {@code LoaderStats} describes it.
 */
public final class LoaderCount {
  public final HeapLoader loader;
  public final @Nullable HeapLoader parent;
  public final long firstSeenMillis;
  public final long classCount;
  public final long unloadedClassCount;
  public final long instances;
  public final long bytes;

  LoaderCount(
      HeapLoader loader, @Nullable HeapLoader parent, LoaderRow row, long instances, long bytes) {
    this.loader = loader;
    this.parent = parent;
    this.firstSeenMillis = row.firstSeenMillis();
    this.classCount = row.classCount();
    this.unloadedClassCount = row.unloadedClassCount();
    this.instances = instances;
    this.bytes = bytes;
  }
}
