package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassStats;
import io.heapstats.Figure;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.LeakSuspect;
import io.heapstats.Recording;
import io.heapstats.Results;
import io.heapstats.RunEnd;
import io.heapstats.internal.format.Messages;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run of a recording. It loads no native code. */
public final class RecordedSource extends Source {
  /** Of a longer series, so many are shown. */
  private static final int MOMENTS = 100;

  private static final int PROFILES = 30;
  private static final int INCIDENTS = 20;

  private final Recording folder;
  private final List<RunSummary> runs;
  private final Recording recording;
  private final List<IncidentFacts> incidents = new ArrayList<>();
  private final List<Moment> moments;
  private final List<KeptProfile> profiles;

  /** Null until it is asked for, as that takes a look into each snapshot. */
  private @Nullable List<Moment> withReferences;

  /** {@code run} is one of the runs of {@code folder}. */
  public RecordedSource(Recording folder, JvmInfo run) {
    this(folder, RunSummary.of(folder), run);
  }

  /**
   * {@code runs} are the summaries of {@code folder}, or of those among which a reader can choose.
   */
  public RecordedSource(Recording folder, List<RunSummary> runs, JvmInfo run) {
    this.folder = folder;
    this.runs = runs;
    recording = folder.only(run);
    List<HeapSnapshot> snapshots = recording.snapshots();
    List<Long> times = Results.snapshotMillisOf(recording);
    Map<Long, Moment> byTime = new TreeMap<>();
    for (int i : Moment.spread(Messages.list(snapshots.size(), at -> at), MOMENTS)) {
      byTime.put(times.get(i), new Moment(times.get(i), () -> snapshots.get(i)));
    }
    for (Incident incident : latestIncidents()) {
      incidents.add(new IncidentFacts(incident));
      incident
          .snapshot()
          .ifPresent(it -> byTime.put(Moment.idOf(it), new Moment(Moment.idOf(it), () -> it)));
    }
    moments = new ArrayList<>(byTime.values());
    profiles = Moment.spread(KeptProfile.of(recording.profiles()), PROFILES);
  }

  /** Oldest first. No number of provisional ones pushes out the last exhaustion. */
  private List<Incident> latestIncidents() {
    List<Incident> all = recording.incidents();
    Deque<Incident> latest = new ArrayDeque<>();
    boolean hasExhaustion = false;
    for (int i = all.size() - 1; i >= 0 && (latest.size() < INCIDENTS || !hasExhaustion); i--) {
      Incident it = all.get(i);
      boolean isExhaustion = IncidentFacts.isExhaustion(it.kind(), it.isProvisional());
      if (latest.size() < INCIDENTS || isExhaustion) {
        latest.addFirst(it);
      }
      hasExhaustion |= isExhaustion;
    }
    return new ArrayList<>(latest);
  }

  @Override
  List<Moment> moments() {
    return moments;
  }

  @Override
  synchronized Optional<Moment> withReferences() {
    if (withReferences == null) {
      withReferences =
          moments.stream()
              .filter(it -> !it.snapshot.get().references().isEmpty())
              .collect(Collectors.toList());
    }
    return withReferences.stream().reduce((earlier, later) -> later);
  }

  @Override
  List<KeptProfile> profiles() {
    return profiles;
  }

  @Override
  ProfileSeries profileSeries() {
    return ProfileSeries.of(recording);
  }

  @Override
  int snapshotCount() {
    return recording.snapshots().isEmpty() ? moments.size() : recording.snapshots().size();
  }

  @Override
  String runId() {
    return recording.runs().get(0).runId();
  }

  @Override
  List<RunSummary> runs() {
    return runs;
  }

  @Override
  Optional<Source> run(String id) {
    return runs.stream()
        .filter(it -> it.jvm.runId().equals(id))
        .findFirst()
        .map(it -> id.equals(runId()) ? this : new RecordedSource(folder, runs, it.jvm));
  }

  private Optional<RunEnd> end() {
    return recording.runs().stream().findFirst().map(recording::endOf);
  }

  @Override
  Optional<String> blindness() {
    return end().flatMap(RunEnd::blindness);
  }

  @Override
  Optional<String> ending() {
    return runs.stream()
        .filter(
            it ->
                it.jvm.runId().equals(runId())
                    && (it.hasDied || it.end.kind() != RunEnd.Kind.UNKNOWN))
        .findFirst()
        .map(it -> ("The run " + it.fate + ". " + blindness().orElse("")).trim());
  }

  @Override
  long ownBytes() {
    return most(Figure.HEAP_MONITOR);
  }

  @Override
  long maxHeap() {
    return most(Figure.HEAP_MAX);
  }

  private long most(Figure figure) {
    return recording.figures().stream().mapToLong(it -> it.get(figure).orElse(0)).max().orElse(0);
  }

  @Override
  List<Alert> alerts() {
    return recording.alerts();
  }

  @Override
  List<IncidentFacts> incidents() {
    return incidents;
  }

  @Override
  Optional<Holdings> holdings() {
    // The look of an error goes before any that was taken in case of one.
    return incidents.stream()
        .filter(it -> !it.holdings.suspects.isEmpty())
        .reduce(
            (earlier, later) -> earlier.isExhaustion() && !later.isExhaustion() ? earlier : later)
        .map(it -> it.holdings);
  }

  /** For each class, the suspects that it has much in. */
  @Override
  Map<Long, Traced> paths() {
    Map<Long, Traced> paths = new HashMap<>();
    Holdings look = holdings().orElse(null);
    for (LeakSuspect suspect :
        look == null ? Collections.<LeakSuspect>emptyList() : look.suspects) {
      for (ClassStats row : suspect.contents()) {
        paths
            .computeIfAbsent(
                row.info().id(),
                id -> new Traced(Objects.requireNonNull(look).takenAt, new ArrayList<>(), false))
            .traces
            .add(suspect.trace());
      }
    }
    return paths;
  }

  @Override
  List<String> limitations() {
    return recording.warnings();
  }
}
