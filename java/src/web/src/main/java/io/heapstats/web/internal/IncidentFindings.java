package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The findings that come from incidents. Each has the evidence of its own incident alone. */
final class IncidentFindings {
  /** A running JVM that has recovered is told of its exhaustion for so long. */
  private static final Duration AFTERMATH = Duration.ofMinutes(15);

  /** An alert and an incident that are so near in time are of one event. */
  private static final Duration TOGETHER = Duration.ofMinutes(1);

  private final Source source;
  private final Trend trend;

  private IncidentFindings(Source source, Trend trend) {
    this.source = source;
    this.trend = trend;
  }

  /** The latest of each kind, with the latest first. */
  static List<Finding> in(Source source, Trend trend) {
    IncidentFindings findings = new IncidentFindings(source, trend);
    List<Finding> all = new ArrayList<>();
    Set<Incident.Kind> told = EnumSet.noneOf(Incident.Kind.class);
    List<IncidentFacts> incidents = new ArrayList<>(source.incidents());
    Collections.reverse(incidents);
    for (IncidentFacts it : incidents) {
      if (it.isExhaustion() && told.add(it.kind)) {
        all.add(findings.exhaustion(it));
      }
    }
    for (IncidentFacts it : incidents) {
      // Its alert says more, unless that was in a file which has been deleted.
      if (told.add(it.kind)
          && source.alerts().stream().noneMatch(alert -> areTogether(alert, it))) {
        if (it.kind == Incident.Kind.DEADLOCK) {
          all.add(
              new Finding(
                      Finding.Kind.DEADLOCK,
                      Finding.Level.ALERT,
                      it.time,
                      "Threads are in a deadlock.")
                  .showing(null, it.description));
        } else if (it.kind != Incident.Kind.HEAP || trend.rising.isEmpty()) {
          all.add(findings.provisional(it));
        }
      }
    }
    return all;
  }

  static boolean areTogether(Alert alert, IncidentFacts incident) {
    return (alert.kind() == Alert.Kind.DEADLOCK) == (incident.kind == Incident.Kind.DEADLOCK)
        && Duration.between(alert.time(), incident.time).abs().compareTo(TOGETHER) < 0;
  }

  private Finding exhaustion(IncidentFacts incident) {
    boolean isHeap = incident.kind == Incident.Kind.HEAP;
    Optional<Map.Entry<Long, Long>> freed =
        trend.halvedAfter(incident.time, isHeap ? incident.liveBytes : 0);
    boolean isOfLeak = isHeap && trend.isUntilFull && !freed.isPresent();
    Finding finding =
        new Finding(
            Finding.Kind.EXHAUSTION,
            isOfLeak ? Finding.Level.LEAK : Finding.Level.ALERT,
            incident.time,
            Text.format(
                "%s ran out at %s, with an %s.",
                resource(incident.kind),
                Text.instant(incident.time),
                incident.description.replaceFirst("\\.$", "")));
    if (isHeap) {
      blame(finding, incident, (isOfLeak || trend.isPast()) ? trend.rising.get(0) : null);
    } else if (incident.kind == Incident.Kind.METASPACE && incident.gainer != null) {
      finding.say(incident.gain).showing(incident.gainer);
    } else {
      finding.showing(null, incident.stack);
    }
    freed.ifPresent(
        it ->
            finding.say(
                "That was freed afterwards, and the live heap was " + Trend.inWords(it) + "."));
    boolean isPast = source.isLive() && incident.time.plus(AFTERMATH).isBefore(Instant.now());
    return isPast && !isOfLeak ? finding.over("It has not run out since.") : finding;
  }

  private static String resource(Incident.Kind kind) {
    return kind == Incident.Kind.HEAP
        ? "The heap"
        : kind == Incident.Kind.METASPACE
            ? "Metaspace"
            : kind == Incident.Kind.THREADS ? "The threads" : "Native memory";
  }

  /**
   * What has grown goes before what is large, as the largest holder is often a healthy cache. And
   * what has filled the heap goes before what has merely taken the last of it.
   *
   * @param leak what has grown up to this incident, if anything has
   */
  private static void blame(Finding finding, IncidentFacts incident, @Nullable Rising leak) {
    List<LeakSuspect> suspects = incident.holdings.suspects;
    Optional<LeakSuspect> ofLeak =
        leak == null || leak.rise.gained < incident.gainedBytes
            ? Optional.empty()
            : suspectOf(leak.traces.stream().findFirst().orElse(null), suspects);
    if (suspects.isEmpty()) {
      finding.say("Its incident names no holder.").showing(null, incident.stack);
      incident.holdings.gaps.forEach(finding::say);
      return;
    }
    LeakSuspect first = ofLeak.orElse(suspectOf(incident.gainer, suspects).orElse(suspects.get(0)));
    LeakTrace trace = first.trace();
    finding
        .say(
            Text.format(
                "Then %s of a live heap of %s was held by %s.",
                Text.bytes(first.retainedBytes()),
                Text.bytes(incident.holdings.totalBytes),
                Finding.shortName(
                    trace.field().orElse(trace.root().toString()), trace.field().isPresent())))
        .showing(trace);
    if (incident.gainer == null && !ofLeak.isPresent()) {
      finding.say("That is the largest holder, and none is known to have gained.");
    } else if (!ofLeak.isPresent()) {
      finding.say(incident.gain);
    }
    if (!incident.hasOwnLook) {
      finding.say(
          "That is as of "
              + Text.instant(incident.holdings.takenAt)
              + ", as the incident has no later look.");
    }
  }

  private static Optional<LeakSuspect> suspectOf(
      @Nullable LeakTrace trace, List<LeakSuspect> suspects) {
    return suspects.stream()
        .filter(it -> trace != null && Holdings.isOf(it.trace(), trace))
        .findFirst();
  }

  private Finding provisional(IncidentFacts incident) {
    Finding finding =
        new Finding(
            Finding.Kind.PROVISIONAL_INCIDENT,
            Finding.Level.ALERT,
            incident.time,
            incident.description.split("\n", 2)[0]);
    if (incident.kind != Incident.Kind.HEAP) {
      return finding;
    }
    blame(finding, incident, null);
    return AlertFindings.isCalmSince(incident.time, source, trend)
        ? finding.over("Nothing has kept growing since.")
        : finding;
  }
}
