package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.Figure;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One run of a recording. It loads no native code. */
public final class RecordedSource extends Source {
  /** Of a longer series, so many are shown. */
  private static final int MOMENTS = 100;

  private static final int PROFILES = 30;
  private static final int INCIDENTS = 20;

  private final Recording recording;
  private final List<Incident> incidents;
  private final List<Moment> moments;
  private final List<KeptProfile> profiles;
  private final @Nullable Moment withReferences;

  /** {@code recording} has one run. */
  public RecordedSource(Recording recording) {
    this.recording = recording;
    List<Incident> all = recording.incidents();
    incidents = new ArrayList<>(all.subList(Math.max(0, all.size() - INCIDENTS), all.size()));
    List<HeapSnapshot> snapshots = recording.snapshots();
    List<Supplier<HeapSnapshot>> chosen = new ArrayList<>();
    for (int i : Moment.spread(Messages.list(snapshots.size(), at -> at), MOMENTS)) {
      chosen.add(() -> snapshots.get(i));
    }
    incidents.forEach(it -> it.snapshot().ifPresent(snapshot -> chosen.add(() -> snapshot)));

    Map<Long, Moment> byTime = new TreeMap<>();
    Moment referring = null;
    for (Supplier<HeapSnapshot> decode : chosen) {
      HeapSnapshot snapshot = decode.get();
      Moment moment = new Moment(Moment.idOf(snapshot), decode);
      byTime.put(moment.id, moment);
      referring = snapshot.references().isEmpty() ? referring : moment;
    }
    moments = new ArrayList<>(byTime.values());
    withReferences = referring;
    profiles = Moment.spread(KeptProfile.of(recording.profiles()), PROFILES);
  }

  @Override
  List<Moment> moments() {
    return moments;
  }

  @Override
  Optional<Moment> withReferences() {
    return Optional.ofNullable(withReferences);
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
  Optional<List<Growing>> growing() {
    return Optional.empty();
  }

  @Override
  boolean isLeaking() {
    return alerts().stream().anyMatch(alert -> alert.kind() == Alert.Kind.GROWTH);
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
    return end().filter(it -> it.kind() != RunEnd.Kind.UNKNOWN).map(RunEnd::toString);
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
  List<Incident> incidents() {
    return incidents;
  }

  @Override
  List<ClassInfo> unloaded() {
    return Collections.emptyList();
  }

  @Override
  Optional<Holdings> holdings() {
    return incidents.stream()
        .filter(it -> !it.suspects().isEmpty())
        .reduce((earlier, later) -> later)
        .map(Holdings::new);
  }

  /** For each class, the suspects that it has much in. */
  @Override
  Map<Long, List<LeakTrace>> paths() {
    Map<Long, List<LeakTrace>> paths = new HashMap<>();
    for (LeakSuspect suspect : holdings().map(it -> it.suspects).orElse(Collections.emptyList())) {
      for (ClassStats row : suspect.contents()) {
        paths.computeIfAbsent(row.info().id(), id -> new ArrayList<>()).add(suspect.trace());
      }
    }
    return paths;
  }

  @Override
  List<String> limitations() {
    return recording.warnings();
  }

  @Override
  boolean isLive() {
    return false;
  }
}
