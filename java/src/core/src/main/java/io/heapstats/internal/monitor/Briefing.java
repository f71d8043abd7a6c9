package io.heapstats.internal.monitor;

import io.heapstats.internal.alert.AlertKind;
import io.heapstats.internal.alert.GrowthNotice;
import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/** What a monitor knows now, in words, for one who is about to take a single look at the heap. */
final class Briefing {
  private static final int SHOWN = 3;

  private Briefing() {}

  static String of(Monitor monitor) {
    List<RaisedAlert> alerts = new ArrayList<>(monitor.alerts());
    Collections.reverse(alerts);
    StringJoiner text = new StringJoiner("\n\n");
    monitor.growing().stream()
        .limit(SHOWN)
        .forEach(
            growth -> text.add(of(growth, monitor.isLeaking() && hasHadAlert(growth, alerts))));
    Set<AlertKind> shown = EnumSet.of(AlertKind.GROWTH);
    for (RaisedAlert alert : alerts) {
      long age = System.currentTimeMillis() - alert.atMillis;
      if (alert.endedAtMillis == 0 && shown.add(alert.notice.kind)) {
        text.add("An alert of " + Text.time(age) + " ago: " + alert.notice.message());
      }
    }
    Optional<String> blindness = monitor.blindness();
    blindness.ifPresent(text::add);
    if (monitor.growing().isEmpty() && !blindness.isPresent()) {
      int snapshots = monitor.history().entries().size();
      text.add(
          snapshots < Rise.LEAST_VALUES
              ? "The monitor has too few snapshots yet to tell what grows."
              : "The monitor finds nothing on the heap that keeps growing.");
    }
    return text.toString();
  }

  private static boolean hasHadAlert(Growing growth, List<RaisedAlert> alerts) {
    String field = growth.traces.stream().findFirst().flatMap(it -> it.path.field()).orElse(null);
    return alerts.stream()
        .anyMatch(
            it -> it.notice.kind == AlertKind.GROWTH && Objects.equals(field, it.notice.holder));
  }

  private static String of(Growing growth, boolean hasHadAlert) {
    String headline =
        Text.format(
            "%s has been growing for %s, by %s a minute.%s",
            GrowthNotice.subjectOf(growth),
            Text.time(growth.rise.millis),
            Text.bytes(growth.rise.perMinute),
            hasHadAlert
                ? ""
                : " A cache that is still filling looks the same, so it has had no alert yet.");
    return Text.printable(headline)
        + growth.traces.stream()
            .findFirst()
            .map(it -> "\n\n" + (hasHadAlert ? it : it.neutral()))
            .orElse("");
  }
}
