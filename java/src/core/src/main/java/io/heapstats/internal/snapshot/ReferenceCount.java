package io.heapstats.internal.snapshot;

/**
 * The references from instances of one class to those of another, and the bytes of their targets.
 */
public final class ReferenceCount {
  public final HeapClass from;
  public final HeapClass to;
  public final long count;
  public final long bytes;

  public ReferenceCount(HeapClass from, HeapClass to, long count, long bytes) {
    this.from = from;
    this.to = to;
    this.count = count;
    this.bytes = bytes;
  }
}
