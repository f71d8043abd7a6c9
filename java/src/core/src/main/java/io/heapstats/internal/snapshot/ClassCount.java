package io.heapstats.internal.snapshot;

/** The instances of one class, and their own bytes. */
public final class ClassCount {
  public final HeapClass type;
  public final long instances;
  public final long bytes;

  public ClassCount(HeapClass type, long instances, long bytes) {
    this.type = type;
    this.instances = instances;
    this.bytes = bytes;
  }
}
