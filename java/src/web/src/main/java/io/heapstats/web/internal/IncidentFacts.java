package io.heapstats.web.internal;

import io.heapstats.ClassDelta;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.Holding;
import io.heapstats.Incident;
import io.heapstats.LeakTrace;
import io.heapstats.ProfileDiff;
import io.heapstats.ThreadStack;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the page and the verdict need of an incident, which is small beside the incident itself. */
final class IncidentFacts {
  private static final int SHOWN_FRAMES = 12;

  final Incident.Kind kind;
  final Instant time;
  final boolean isProvisional;
  final String description;
  final String text;
  final Holdings holdings;

  /** Of its snapshot or else its profile; 0 if it has neither. */
  final long liveBytes;

  /** The time of its snapshot, or else its own. */
  final long snapshotMillis;

  /** Whether its look at the heap is one of its own, and not the monitor's last. */
  final boolean hasOwnLook;

  /** What has gained much on the way to it, most gained first, as JSON trees. */
  final List<Object> grown;

  /** The holder that has gained what it is about; null if that is not known. */
  final @Nullable LeakTrace gainer;

  /** What that has gained, in words and in bytes. */
  final String gain;

  final long gainedBytes;

  /** The stack of the thread that has run out, or for threads the one that most of them have. */
  final String stack;

  IncidentFacts(Incident incident) {
    kind = incident.kind();
    time = incident.time();
    isProvisional = incident.isProvisional();
    description = incident.description();
    text = incident.toString();
    List<Holding> gained = Holdings.grownBefore(incident);
    holdings = new Holdings(incident, gained);
    liveBytes =
        incident
            .snapshot()
            .map(HeapSnapshot::totalBytes)
            .orElse(incident.profile().map(HeapProfile::totalBytes).orElse(0L));
    snapshotMillis =
        Math.max(time.toEpochMilli(), incident.snapshot().map(Moment::idOf).orElse(0L));
    hasOwnLook = !holdings.takenAt.isBefore(time);

    // A holding has all of its profiles' trees behind it.
    grown = Messages.map(gained, it -> Json.copy(ProfileViews.holding(it)));
    Optional<Holding> first =
        kind == Incident.Kind.METASPACE ? holderOfClasses(incident) : gained.stream().findFirst();
    gainer = first.map(Holding::trace).orElse(null);
    gain = first.map(it -> gainOf(it, incident)).orElse("");
    gainedBytes = first.map(Holding::bytes).orElse(0L);
    stack = stackOf(incident);
  }

  boolean isExhaustion() {
    return isExhaustion(kind, isProvisional);
  }

  static boolean isExhaustion(Incident.Kind kind, boolean isProvisional) {
    return !isProvisional && kind != Incident.Kind.DEADLOCK && kind != Incident.Kind.OTHER;
  }

  private static Optional<Holding> holderOfClasses(Incident incident) {
    List<Holding> all =
        incident.growth().map(ProfileDiff::holdings).orElse(Collections.emptyList());
    return all.stream()
        .filter(it -> it.field().isPresent() && classesIn(it) > 0)
        .max(Comparator.comparingLong(IncidentFacts::classesIn));
  }

  private static long classesIn(Holding holding) {
    return holding.classes().stream()
        .filter(row -> row.info().name().equals(Class.class.getName()))
        .mapToLong(ClassDelta::instances)
        .sum();
  }

  private static String gainOf(Holding holding, Incident incident) {
    return Text.format(
        "Before that, %s had gained %s in %s.",
        Finding.shortName(holding.name(), holding.field().isPresent()),
        incident.kind() == Incident.Kind.METASPACE
            ? Text.count(classesIn(holding), "class")
            : Text.bytes(holding.bytes()),
        Text.time(incident.growth().map(it -> it.duration().toMillis()).orElse(0L)));
  }

  private static String stackOf(Incident incident) {
    Stream<ThreadStack> threads = incident.threads().stream();
    List<ThreadStack> alike =
        incident.kind() != Incident.Kind.THREADS
            ? threads.limit(1).collect(Collectors.toList())
            : threads
                .filter(it -> !it.frames().isEmpty())
                .collect(Collectors.groupingBy(ThreadStack::frames))
                .values()
                .stream()
                .max(Comparator.comparingInt(List::size))
                .orElse(Collections.emptyList());
    return alike.isEmpty()
        ? ""
        : Text.format(
            "%s \"%s\"%s",
            alike.size() == 1 ? "thread" : Text.count(alike.size(), "thread") + " like",
            Text.printable(alike.get(0).name()),
            Text.frames(Json.first(SHOWN_FRAMES, alike.get(0).frames())));
  }
}
