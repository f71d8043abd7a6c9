package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The findings that come from alerts. Each lasts until its cause has gone. */
final class AlertFindings {
  private AlertFindings() {}

  /** The latest of each kind and holder, with the latest first. */
  static List<Finding> in(Source source, Trend trend) {
    List<Alert> alerts = new ArrayList<>(source.alerts());
    Collections.reverse(alerts);
    // One that lasts is not hidden by a later one that has ended.
    alerts.sort(Comparator.comparing(it -> it.endedAt().isPresent()));
    Set<Object> told = new HashSet<>();
    List<Finding> all = new ArrayList<>();
    for (Alert alert : alerts) {
      boolean isInTrend =
          alert.kind() == Alert.Kind.GROWTH
              && trend.rising.stream().anyMatch(it -> it.mayBeSubjectOf(alert));
      if (told.add(Arrays.asList(alert.kind(), alert.holder())) && !isInTrend) {
        all.add(of(alert, source, trend));
      }
    }
    return all;
  }

  private static Finding of(Alert alert, Source source, Trend trend) {
    Finding.Kind kind = kindOf(alert);
    Finding finding =
        new Finding(
                kind,
                kind == Finding.Kind.LEAK ? Finding.Level.LEAK : Finding.Level.ALERT,
                alert.time(),
                alert.headline())
            .showing(alert.holder().orElse(null), alert.evidence());
    boolean isOfLiveBytes =
        alert.kind() == Alert.Kind.HEAP_THRESHOLD || alert.kind() == Alert.Kind.CLASS_SHARE;
    if (alert.endedAt().isPresent()) {
      return finding.over("That ended at " + Text.instant(alert.endedAt().get()) + ".");
    } else if (kind == Finding.Kind.LEAK && isCalmSince(alert.time(), source, trend)) {
      return finding.over("It has stopped growing.");
    } else if (isOfLiveBytes && trend.hasHalvedSince(alert.time())) {
      // Recordings of earlier releases do not say when an episode has ended.
      return finding.over(
          "The live heap was down to " + Trend.inWords(trend.live.lastEntry()) + ".");
    }
    return finding;
  }

  private static Finding.Kind kindOf(Alert alert) {
    switch (alert.kind()) {
      case GROWTH:
        return Finding.Kind.LEAK;
      case GROWTH_OUTSIDE_HEAP:
        return Finding.Kind.GROWTH_OUTSIDE_HEAP;
      case DEADLOCK:
        return Finding.Kind.DEADLOCK;
      default:
        return Finding.Kind.ALERT;
    }
  }

  /**
   * Whether it has been looked at enough since then to say that what is not in the trend has
   * stopped.
   */
  static boolean isCalmSince(Instant time, Source source, Trend trend) {
    return !source.blindness().isPresent()
        && (trend.isMonitors
            ? !trend.rising.isEmpty() || !source.hasGrowingLoaders()
            : trend.live.tailMap(time.toEpochMilli(), false).size()
                >= ProfileSeries.LEAST_PROFILES);
  }
}
