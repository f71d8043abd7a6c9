package io.heapstats;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.format.Messages;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Something that a {@link HeapMonitor} wants a person to know. It comes once for each episode. */
public final class Alert {
  /** What it is about. Later releases may add constants. */
  public enum Kind {
    /** Live objects keep growing. */
    GROWTH,
    /** Direct or mapped buffers, metaspace, threads or other native memory keep growing. */
    GROWTH_OUTSIDE_HEAP,
    /** One class takes much of the heap. */
    CLASS_SHARE,
    /** The heap is nearly full of live objects. */
    HEAP_THRESHOLD,
    /** Metaspace is nearly full. */
    METASPACE_THRESHOLD,
    /** The container will soon reach its limit. */
    CONTAINER_LIMIT,
    /** A class loader is closed or stopped, yet stays alive. */
    STALE_LOADER,
    /** Threads wait for each other's locks. */
    DEADLOCK,
    /** In a recording, a kind of a later release. */
    OTHER
  }

  private final RaisedAlert alert;
  private final List<AllocationSite> sites;

  Alert(RaisedAlert alert) {
    this.alert = alert;
    sites = Messages.map(alert.notice.sites, AllocationSite::new);
  }

  /** What it is about. */
  public Kind kind() {
    return Kind.valueOf(alert.notice.kind.name());
  }

  /** When it was raised. */
  public Instant time() {
    return Instant.ofEpochMilli(alert.atMillis);
  }

  /**
   * When its episode ended, because the cause had gone. It is empty while that lasts, in the alert
   * that a listener gets, and in recordings of earlier releases. It is no part of an alert's
   * equality.
   */
  public Optional<Instant> endedAt() {
    return alert.endedAtMillis == 0
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(alert.endedAtMillis));
  }

  /** As {@link JvmInfo#runId()}. */
  public String runId() {
    return alert.runId;
  }

  /** All that is known: the {@link #headline()} and the {@link #evidence()}. It stands alone. */
  public String message() {
    return alert.notice.message();
  }

  /** What is wrong, on one line. */
  public String headline() {
    return alert.notice.headline;
  }

  /**
   * The tables, traces and stacks behind the headline, on several lines; empty if there are none.
   */
  public String evidence() {
    return alert.notice.evidence;
  }

  /**
   * The class that it is about, as in source code: that of {@link Growth#info()}, the one that
   * takes much of the heap, or that a stale loader is of.
   */
  public Optional<String> className() {
    return Optional.ofNullable(alert.notice.className);
  }

  /**
   * The {@linkplain LeakTrace#field() field} of its first trace, as {@code com.shop.Cache.orders}.
   */
  public Optional<String> holder() {
    return Optional.ofNullable(alert.notice.holder);
  }

  /** How fast the memory grows, if it is about memory that keeps growing. */
  public OptionalLong bytesPerMinute() {
    long rate = alert.notice.bytesPerMinute;
    return rate > 0 ? OptionalLong.of(rate) : OptionalLong.empty();
  }

  /**
   * Where what keeps growing is allocated, most bytes first; see {@link Growth#allocationSites()}.
   */
  public List<AllocationSite> allocationSites() {
    return sites;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Alert && identity().equals(((Alert) other).identity());
  }

  @Override
  public int hashCode() {
    return identity().hashCode();
  }

  private List<Object> identity() {
    return Arrays.asList(kind(), time(), runId(), message());
  }

  /** Its message. */
  @Override
  public String toString() {
    return message();
  }
}
