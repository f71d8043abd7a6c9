package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.object;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.live.Totals;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The first thing on the page: whether something is wrong, and whose it is. */
final class Verdict {
  private enum Level {
    LEAK,
    GROWING,
    ALERT,
    STEADY,
    UNKNOWN
  }

  /** For so long an alert of a running JVM counts. */
  private static final Duration RECENT = Duration.ofHours(1);

  private Level level = Level.UNKNOWN;
  private String headline = "";
  private String detail = "";
  private @Nullable ClassInfo type;
  private @Nullable LeakTrace trace;

  /** In place of a trace. */
  private String evidence = "";

  Verdict(Source source, List<Rising> rising) {
    int snapshots = source.moments().size();
    Optional<Alert> alert =
        source.alerts().stream()
            .filter(it -> !source.isLive() || it.time().plus(RECENT).isAfter(Instant.now()))
            .reduce((earlier, later) -> later);
    Optional<Incident> incident =
        source.incidents().stream().filter(it -> !it.isProvisional()).findFirst();
    boolean isBlind = source.blindness().isPresent();
    if (!rising.isEmpty()) {
      headline = growth(source, rising);
    } else if (incident.isPresent() || alert.isPresent()) {
      level = Level.ALERT;
      if (incident.isPresent()) {
        describe(incident.get());
      } else {
        headline = alert.get().headline();
        evidence = alert.get().evidence();
      }
      detail = "That was at " + incident.map(Incident::time).orElseGet(() -> alert.get().time());
      detail += isBlind ? "." : ". No class on the heap keeps growing now.";
    } else if (isBlind) {
      headline = "It cannot be told what grows, as there are no new snapshots.";
    } else if (snapshots < Rise.LEAST_VALUES) {
      headline = "It is too early to tell what grows.";
      detail = Text.format("That takes five snapshots, and there are %d.", snapshots);
    } else {
      level = Level.STEADY;
      headline = "Nothing keeps growing.";
      detail = "That is over " + Text.count(snapshots, "snapshot") + ".";
    }
    if (trace == null && evidence.isEmpty() && type == null) {
      source.holdings().flatMap(it -> it.suspects.stream().findFirst()).ifPresent(this::blame);
    }
    // An ending has the monitor's last word in it.
    detail = (detail + " " + source.ending().orElse(source.blindness().orElse(""))).trim();
  }

  /**
   * The description of a deadlock has the stacks of its threads, and that of an exhaustion is one
   * line.
   */
  private void describe(Incident incident) {
    boolean isDeadlock = incident.kind() == Incident.Kind.DEADLOCK;
    headline = isDeadlock ? "Threads are in a deadlock." : incident.description();
    evidence = isDeadlock ? incident.description() : "";
  }

  private void blame(LeakSuspect largest) {
    trace = largest.trace();
    detail += " The largest holder has " + Text.bytes(largest.retainedBytes()) + ".";
  }

  private String growth(Source source, List<Rising> rising) {
    List<Rising> telling = Rising.mostTellingFirst(rising);
    Rising first = telling.get(0);
    long rate = rising.stream().mapToLong(it -> it.bytesPerMinute).sum();
    level = source.isLeaking() ? Level.LEAK : Level.GROWING;
    type = first.info;
    detail =
        Text.format(
            "%s has gained %s in %s.",
            rising.size() == 1
                ? "It"
                : "With " + Text.count(rising.size() - 1, "other class") + " it",
            Text.bytes(rising.stream().mapToLong(it -> it.bytesGained).sum()),
            Text.time(first.duration.toMillis()));
    if (source.isLive() && Totals.latest().bytes >= 0) {
      long room = Math.max(0, source.maxHeap() - Totals.latest().bytes);
      detail += " The heap will be full in about " + Text.time((long) (6e4 * room / rate)) + ".";
    }
    detail += level == Level.GROWING ? " A cache that is still filling looks the same." : "";
    // The monitor knows which path has grown, where a graph knows only the largest.
    trace =
        telling.stream()
            .flatMap(
                it ->
                    Stream.concat(
                        it.traces.stream(),
                        source
                            .paths()
                            .getOrDefault(it.info.id(), Collections.emptyList())
                            .stream()))
            .findFirst()
            .orElse(null);
    Stream<String> alerts =
        source.alerts().stream()
            .filter(it -> it.kind() == Alert.Kind.GROWTH && !source.isLive())
            .map(Alert::message);
    evidence = Stream.concat(first.holders.stream(), alerts).findFirst().orElse("");
    return Text.format(
        "%s keeps growing, and the heap with it by %s a minute.",
        Text.printable(first.info.displayName()), Text.bytes(rate));
  }

  Object view() {
    return object(
        "level",
        level,
        "headline",
        headline,
        "detail",
        detail,
        "class",
        type == null ? null : SnapshotViews.type(type),
        "field",
        trace == null ? null : trace.field().orElse(null),
        "evidence",
        trace == null ? evidence : trace.toString());
  }
}
