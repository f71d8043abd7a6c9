package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What grows on a heap, and the live bytes that it was told from. */
public final class Trend {
  /** An alert on a crowded heap can come so long after its snapshot. */
  private static final Duration ALERT_DELAY = Duration.ofSeconds(15);

  /** All are holders or all are classes. Most gained first. */
  public final List<Rising> rising;

  /** Whether that has gone on until the heap was full. */
  public final boolean isUntilFull;

  /** Whether a running monitor has judged it. */
  final boolean isMonitors;

  final int judgedSnapshots;

  /** It is 0 if a monitor has judged. */
  final int judgedProfiles;

  /** Of the latest snapshot or profile; null if there is none. */
  final @Nullable Instant time;

  /**
   * The live bytes by the time of their snapshot in milliseconds. Where a monitor has judged, it
   * has just the latest.
   */
  final NavigableMap<Long, Long> live;

  /** The time up to which {@link #rising} has grown, in milliseconds. */
  final long endMillis;

  /** Those whose episodes last. */
  private final List<Alert> growthAlerts;

  Trend(
      Source source,
      List<Rising> rising,
      NavigableMap<Long, Long> live,
      long fullAtMillis,
      int judgedProfiles) {
    List<KeptProfile> profiles = source.profiles();
    long last =
        !live.isEmpty()
            ? live.lastKey()
            : profiles.isEmpty() ? 0 : profiles.get(profiles.size() - 1).id;
    this.live = live;
    this.judgedProfiles = judgedProfiles;
    isUntilFull = fullAtMillis > 0;
    endMillis = isUntilFull ? fullAtMillis : last;
    growthAlerts =
        source.alerts().stream()
            .filter(it -> it.kind() == Alert.Kind.GROWTH && !it.endedAt().isPresent())
            .collect(Collectors.toList());
    this.rising = Messages.map(rising, it -> isLeak(it) ? it : it.neutral());
    isMonitors = source.growing().isPresent();
    judgedSnapshots = isMonitors ? source.snapshotCount() : live.size();
    time = last == 0 ? null : Instant.ofEpochMilli(last);
  }

  /** Otherwise it may yet be a cache that is filling. */
  boolean isLeak(Rising growth) {
    return isUntilFull || growthAlerts.stream().anyMatch(growth::mayBeSubjectOf);
  }

  /** The first snapshot after that time that has less than half of so many bytes. */
  Optional<Map.Entry<Long, Long>> halvedAfter(Instant time, long bytes) {
    return live.tailMap(time.toEpochMilli(), false).entrySet().stream()
        .filter(it -> it.getValue() < bytes / 2)
        .findFirst();
  }

  /**
   * Whether the last snapshot has less than half of what an alert of that time can have been about.
   */
  boolean hasHalvedSince(Instant alert) {
    Long from = live.floorKey(alert.minus(ALERT_DELAY).toEpochMilli());
    return live.subMap(from == null ? 0 : from, true, alert.toEpochMilli(), true).values().stream()
        .anyMatch(bytes -> live.lastEntry().getValue() < bytes / 2);
  }

  /** Whether what had filled the heap has been freed since. */
  boolean isPast() {
    return isUntilFull && endMillis < live.lastKey();
  }

  /** The snapshot from which on the heap has grown; null if there is none. */
  Map.@Nullable Entry<Long, Long> start() {
    NavigableMap<Long, Long> upToEnd = live.headMap(endMillis, true);
    if (isUntilFull && !upToEnd.isEmpty()) {
      long[] totals = upToEnd.values().stream().mapToLong(it -> it).toArray();
      return new ArrayList<>(upToEnd.entrySet())
          .get(Rise.startOfClimb(totals, Rise.fullFrom(totals)));
    }
    Map.Entry<Long, Long> start =
        live.floorEntry(
            endMillis - rising.stream().mapToLong(it -> it.rise.millis).max().orElse(0));
    return start == null ? live.firstEntry() : start;
  }

  /** As {@code 2.0 MB at 2026-01-31 14:00:00 UTC}. */
  static String inWords(Map.Entry<Long, Long> snapshot) {
    return Text.bytes(snapshot.getValue())
        + " at "
        + Text.instant(Instant.ofEpochMilli(snapshot.getKey()));
  }
}
