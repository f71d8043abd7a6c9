package io.heapstats.internal.figures;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Something outside the heap that can keep growing. */
public enum OutsidePart {
  DIRECT(Gauge.DIRECT_BYTES, Gauge.DIRECT_MAX, 64L << 20),
  MAPPED(Gauge.MAPPED_BYTES, null, 4096L << 20),
  METASPACE(Gauge.METASPACE_USED, Gauge.METASPACE_MAX, 64L << 20),
  THREADS(Gauge.THREADS, null, 500),
  /** The resident memory that neither the heap nor any of the other parts explains. */
  NATIVE(Gauge.RESIDENT, Gauge.CONTAINER_LIMIT, 256L << 20);

  /**
   * A collector's tables come into memory with the heap, and are at most one part in so many of it.
   */
  private static final int TABLES_PART = 12;

  /** The least gain over the growth period that is worth an alert. */
  public final long notable;

  private final Gauge gauge;
  private final @Nullable Gauge limit;

  OutsidePart(Gauge gauge, @Nullable Gauge limit, long notable) {
    this.gauge = gauge;
    this.limit = limit;
    this.notable = notable;
  }

  /** Its size in that reading. */
  public long of(Reading reading) {
    if (this != NATIVE) {
      return reading.or(gauge, 0);
    }
    long committed = reading.or(Gauge.HEAP_COMMITTED, 0);
    long heap = Math.min(committed, reading.or(Gauge.HEAP_RESIDENT, committed));
    long others =
        Stream.of(Gauge.METASPACE_COMMITTED, Gauge.DIRECT_BYTES, Gauge.MAPPED_BYTES)
            .mapToLong(it -> reading.or(it, 0))
            .sum();
    return Math.max(0, reading.or(gauge, 0) - heap - heap / TABLES_PART - others);
  }

  /** 0 if it has none. */
  public long limitIn(Reading reading) {
    return limit == null ? 0 : reading.or(limit, 0);
  }

  /** What counts against that limit. */
  public long usedIn(Reading reading) {
    return this == NATIVE ? reading.or(Gauge.CONTAINER_USED, 0) : of(reading);
  }
}
