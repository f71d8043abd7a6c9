package io.heapstats;

import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Reading;
import java.time.Instant;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Each {@link Figure} that was known at one moment. */
public final class Figures {
  private final Reading reading;

  Figures(Reading reading) {
    this.reading = reading;
  }

  /** When. */
  public Instant at() {
    return Instant.ofEpochMilli(reading.atMillis);
  }

  /** As {@link JvmInfo#runId()}. */
  public String runId() {
    return reading.runId;
  }

  /** Empty if it was not known. */
  public OptionalLong get(Figure figure) {
    return reading.get(Gauge.valueOf(figure.name()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Figures && reading.equals(((Figures) other).reading);
  }

  @Override
  public int hashCode() {
    return reading.hashCode();
  }

  /** A table. */
  @Override
  public String toString() {
    return reading.toString();
  }
}
