package io.heapstats;

import io.heapstats.internal.trace.Saving;

/** Memory that one field could save in one way. No object counts for two. */
public final class Waste {
  private final Saving saving;

  /** What is wrong with the objects. Later releases may add constants. */
  public enum Kind {
    /** Collections of the JDK that have no entry. */
    EMPTY_COLLECTIONS,
    /** Those with one or two entries, which the JDK's unmodifiable ones keep in less room. */
    TINY_COLLECTIONS,
    /** Those that use less than a quarter of a table of over 16 slots. */
    OVERSIZED_COLLECTIONS,
    /** Objects such as an {@code Integer}, apart from the small ones that the JDK shares. */
    BOXED_NUMBERS,
    /** Arrays of 64 bytes or more that have only zeros, or only nulls. */
    ZERO_ARRAYS,
    /** Strings that have the same text as another. The first with each text does not count. */
    DUPLICATE_STRINGS,
    /** Likewise for primitive arrays. */
    DUPLICATE_ARRAYS
  }

  Waste(Saving saving) {
    this.saving = saving;
  }

  /** What is wrong with the objects. */
  public Kind kind() {
    return Kind.valueOf(saving.kind);
  }

  /** The bytes to gain by following the {@link #advice()}. */
  public long bytes() {
    return saving.trace.retainedBytes;
  }

  /** How many objects it is about. */
  public long count() {
    return saving.trace.count;
  }

  /** The field that has them, as {@code com.shop.Order.tags}, or else their root in words. */
  public String holder() {
    return saving.holder;
  }

  /** The path to the one with the most to gain. */
  public LeakTrace trace() {
    return new LeakTrace(saving.trace);
  }

  /** The change to make. */
  public String advice() {
    return saving.advice;
  }

  /** The headline, the trace and the advice. */
  @Override
  public String toString() {
    return saving.toString();
  }
}
