package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.internal.text.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The findings of what grows: one for each holder, and one for the classes that have none. */
final class GrowthFindings {
  /** Classes with no holder get no finding beside those that have gained so many times as much. */
  private static final int OVERSHADOWED = 8;

  private final Source source;
  private final Trend trend;

  private GrowthFindings(Source source, Trend trend) {
    this.source = source;
    this.trend = trend;
  }

  /** Most gained first. */
  static List<Finding> in(Source source, Trend trend) {
    Map<Optional<String>, List<Rising>> byHolder = new LinkedHashMap<>();
    for (Rising it : trend.rising) {
      byHolder
          .computeIfAbsent(Optional.ofNullable(it.holderName()), key -> new ArrayList<>())
          .add(it);
    }
    long all = gained(trend.rising);
    byHolder
        .entrySet()
        .removeIf(it -> !it.getKey().isPresent() && gained(it.getValue()) < all / OVERSHADOWED);
    GrowthFindings findings = new GrowthFindings(source, trend);
    List<Finding> found = new ArrayList<>();
    byHolder.values().forEach(group -> found.add(findings.of(group, found.isEmpty())));
    return found;
  }

  private static long gained(List<Rising> some) {
    return some.stream().mapToLong(it -> it.rise.gained).sum();
  }

  private static long rate(List<Rising> some) {
    return some.stream().mapToLong(it -> it.rise.perMinute).sum();
  }

  /**
   * {@code group} is one holder, or the classes of one, with the most gained first. The main one
   * also speaks of the whole heap.
   */
  private Finding of(List<Rising> group, boolean isMain) {
    Rising first = group.get(0);
    boolean isLeak = trend.isLeak(first);
    Finding finding =
        new Finding(
                isLeak ? Finding.Kind.LEAK : Finding.Kind.GROWTH,
                isLeak ? Finding.Level.LEAK : Finding.Level.GROWING,
                Instant.ofEpochMilli(trend.endMillis),
                headline(first))
            .about(Rising.mostTellingFirst(group).get(0).info)
            .showing(first.field, first.holders.stream().findFirst().orElse(""));
    if (isMain) {
      addHeap(finding);
    }
    finding.say(
        trend.isUntilFull
            ? Text.format(
                "It grew for %s, by %s a minute.",
                Text.time(first.rise.millis), Text.bytes(first.rise.perMinute))
            : Text.format(
                "It has gained %s in %s.",
                Text.bytes(first.rise.gained), Text.time(first.rise.millis)));
    if (first.isHolder() && first.bytes - first.rise.gained > first.rise.gained / OVERSHADOWED) {
      // The profiles may have begun later than the leak.
      finding.say("In all it holds " + Text.bytes(first.bytes) + ".");
    }
    List<Rising> rest = group.subList(1, group.size());
    if (!rest.isEmpty()) {
      finding.say(
          Text.format(
              "%s%s gained %s with it.",
              Rising.mostTellingFirst(rest).get(0).name,
              rest.size() == 1 ? "" : " and " + Text.count(rest.size() - 1, "other class"),
              Text.bytes(gained(rest))));
    }
    if (isMain && source.isLive() && !trend.isUntilFull && !trend.live.isEmpty()) {
      long room = source.maxHeap() - trend.live.lastEntry().getValue();
      finding.say(
          "The heap will be full in about " + Text.timeToFill(room, rate(trend.rising)) + ".");
    }
    if (first.heldAt != null) {
      finding.say("Its holder is as of " + Text.instant(first.heldAt) + ".");
    } else if (first.holders.isEmpty()) {
      finding.say("No look at the heap shows who has that gain.");
      quoteAlert(finding, first);
    }
    if (trend.isPast()) {
      return finding.over("That has been freed since.");
    }
    return isLeak ? finding : finding.say("A cache that is still filling looks the same.");
  }

  /**
   * An alert from the time of that growth has what the monitor knew, in its own words and under its
   * own time.
   */
  private void quoteAlert(Finding finding, Rising rising) {
    source.alerts().stream()
        .filter(it -> it.kind() == Alert.Kind.GROWTH)
        .filter(it -> it.time().toEpochMilli() >= trend.endMillis - rising.rise.millis)
        .reduce((earlier, later) -> later)
        .ifPresent(
            it ->
                finding.showing(
                    null, "The alert of " + Text.instant(it.time()) + " said:\n\n" + it.message()));
  }

  private String headline(Rising first) {
    String subject =
        !first.isHolder()
            ? first.name
            : first.field != null
                ? Finding.shortName(first.name, true)
                : "What " + first.name + " holds";
    return trend.isUntilFull
        ? Text.format(
            "%s grew by %s until the heap was full.", subject, Text.bytes(first.rise.gained))
        : Text.format(
            "%s keeps growing, by %s a minute.", subject, Text.bytes(first.rise.perMinute));
  }

  /** What the snapshots themselves say of the whole heap. */
  private void addHeap(Finding finding) {
    Map.Entry<Long, Long> last = trend.live.floorEntry(trend.endMillis);
    Map.Entry<Long, Long> start = trend.start();
    if (start != null && last != null && start.getKey() < last.getKey()) {
      Rising first = trend.rising.get(0);
      boolean isMost =
          2 * first.rise.gained > last.getValue() - start.getValue()
              && last.getValue() > start.getValue();
      finding.say(
          Text.format(
              "The live heap went from %s to %s%s.",
              Trend.inWords(start),
              Trend.inWords(last),
              isMost ? ", mostly in " + first.mainClass() : ""));
    }
  }
}
