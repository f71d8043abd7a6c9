package io.heapstats;

import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The collector's cycle that a snapshot was read from. */
public final class CollectionInfo {
  private final long id;
  private final String collector;
  private final String cause;

  CollectionInfo(long id, String collector, String cause) {
    this.id = id;
    this.collector = collector;
    this.cause = cause;
  }

  /** The number that {@code -Xlog:gc} gives it, as in {@code GC(7)}. */
  public long id() {
    return id;
  }

  /** The collector, as {@link JvmInfo#collector()} names it. */
  public String collector() {
    return collector;
  }

  /** Why it ran, in the log's words, such as {@code System.gc()} or {@code Allocation Rate}. */
  public String cause() {
    return cause;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof CollectionInfo)) {
      return false;
    }
    CollectionInfo that = (CollectionInfo) other;
    return id == that.id && collector.equals(that.collector) && cause.equals(that.cause);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, collector, cause);
  }

  @Override
  public String toString() {
    return Text.printable(collector + " GC(" + id + "): " + cause);
  }
}
