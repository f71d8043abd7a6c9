package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.object;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.Holding;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.Results;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.live.Totals;
import io.heapstats.internal.text.ClassNames;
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

  /** {@code profiles} is the count of those that were judged beside the snapshots. */
  Verdict(Source source, List<Rising> rising, int profiles) {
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
      detail += isBlind ? "." : ". Nothing on the heap keeps growing now.";
      incident.ifPresent(this::blameGrowth);
    } else if (isBlind) {
      headline = "It cannot be told what grows, as there are no new snapshots.";
    } else if (snapshots < Rise.LEAST_VALUES && profiles >= ProfileSeries.LEAST_PROFILES) {
      level = Level.STEADY;
      headline = "No holder keeps growing.";
      detail = "That is over " + Text.count(profiles, "profile") + ".";
    } else if (snapshots == 0 && profiles > 0 && !source.isLive()) {
      nameLargest(source.profiles().get(profiles - 1));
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

  private void blame(LeakSuspect first) {
    trace = first.trace();
    detail += " The holder to look at first has " + Text.bytes(first.retainedBytes()) + ".";
  }

  /** What has grown goes before what is large, as the largest holder is often a healthy cache. */
  private void blameGrowth(Incident incident) {
    List<Holding> grown = Holdings.grownBefore(incident);
    if (!grown.isEmpty() && incident.kind() != Incident.Kind.DEADLOCK) {
      Holding first = grown.get(0);
      trace = first.trace();
      detail =
          Text.format(
              "Before that, %s gained %s in %s. That was at %s.",
              shortName(first.name(), first.field().isPresent()),
              Text.bytes(first.bytes()),
              Text.time(incident.growth().map(it -> it.duration().toMillis()).orElse(0L)),
              incident.time());
    }
  }

  private void nameLargest(KeptProfile profile) {
    headline = "It cannot be told what grows.";
    detail = "It takes three profiles to tell what grows.";
    for (Holding largest : Json.first(1, Results.of(profile.content()).holdings())) {
      headline =
          Text.format(
              "The largest holder is %s, with %s of %s.",
              shortName(largest.name(), largest.field().isPresent()),
              Text.bytes(largest.bytes()),
              Text.bytes(profile.totalBytes));
    }
  }

  private static String shortName(String holder, boolean isField) {
    return Text.printable(isField ? ClassNames.withoutPackage(holder) : holder);
  }

  private static String ofHolder(Rising holder, String verb) {
    String name = shortName(holder.name, holder.field != null);
    return Text.format(
        "%s %s, by %s a minute.",
        holder.field != null ? name : "What " + name + " holds",
        verb,
        Text.bytes(holder.bytesPerMinute));
  }

  private static String gainOf(Rising first, List<Rising> all) {
    boolean isAlone = first.isHolder || all.size() == 1;
    String gain =
        Text.format(
            "%s has gained %s in %s.",
            isAlone ? "It" : "With " + Text.count(all.size() - 1, "other class") + " it",
            Text.bytes(
                isAlone ? first.bytesGained : all.stream().mapToLong(it -> it.bytesGained).sum()),
            Text.time(first.duration.toMillis()));
    if (first.isHolder && all.size() > 1) {
      gain += " " + ofHolder(all.get(1), "grows too");
      gain += all.size() > 2 ? Text.format(" In all, %d holders keep growing.", all.size()) : "";
    }
    return gain;
  }

  private String growth(Source source, List<Rising> rising) {
    List<Rising> telling = Rising.mostTellingFirst(rising);
    Rising first = telling.get(0);
    long rate = rising.stream().mapToLong(it -> it.bytesPerMinute).sum();
    level = source.isLeaking() ? Level.LEAK : Level.GROWING;
    type = first.info;
    detail = gainOf(first, telling);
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
    return first.isHolder
        ? ofHolder(first, "keeps growing")
        : Text.format(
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
