package io.heapstats;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.recording.RecordingIndex;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What monitors have written to a file or a folder. Reading loads no native code, and leaves no
 * file open. All its lists are oldest first.
 */
public final class Recording {
  private static final BinaryOperator<Instant> LATER =
      BinaryOperator.maxBy(Comparator.naturalOrder());

  private final List<JvmInfo> runs;
  private final Map<String, RunEnd> ends;
  private final List<RecordingIndex.Entry> snapshots;
  private final List<RecordingIndex.Entry> profiles;
  private final List<Alert> alerts;
  private final List<RecordingIndex.Entry> incidents;
  private final List<Figures> figures;
  private final List<String> warnings;

  private Recording(
      List<JvmInfo> runs,
      Map<String, RunEnd> ends,
      List<RecordingIndex.Entry> snapshots,
      List<RecordingIndex.Entry> profiles,
      List<Alert> alerts,
      List<RecordingIndex.Entry> incidents,
      List<Figures> figures,
      List<String> warnings) {
    this.runs = runs;
    this.ends = ends;
    this.snapshots = snapshots;
    this.profiles = profiles;
    this.alerts = alerts;
    this.incidents = incidents;
    this.figures = figures;
    this.warnings = warnings;
  }

  /**
   * Reads one file, or all {@code *.heapstats} in a folder, even while they are written. A frame
   * that is cut short or corrupted is left out, and named in {@link #warnings()}.
   *
   * @throws IOException if there is no recording there, or it is of a newer release
   */
  public static Recording read(Path path) throws IOException {
    Map<Alert, Alert> latest = new LinkedHashMap<>();
    List<Figures> figures = new ArrayList<>();
    RecordingIndex index =
        new RecordingIndex(
            path,
            message -> {
              Message root = Messages.of(message);
              if (root.alert() != null) {
                Alert alert = new Alert(RaisedAlert.of(message));
                latest.merge(alert, alert, (one, other) -> one.endedAt().isPresent() ? one : other);
              } else if (root.figures() != null) {
                figures.add(new Figures(Reading.of(root.figures())));
              } else if (root.incident() != null) {
                Objects.requireNonNull(new Incident(message).description());
              }
            });
    List<Alert> alerts = new ArrayList<>(latest.values());
    alerts.sort(Comparator.comparing(Alert::time));
    figures.sort(Comparator.comparing(Figures::at));
    Map<String, Instant> lastWords = new HashMap<>();
    alerts.forEach(it -> lastWords.put(it.runId(), it.time()));
    figures.forEach(it -> lastWords.merge(it.runId(), it.at(), LATER));
    Map<String, RunEnd> ends = new HashMap<>();
    for (RecordingIndex.Run run : index.runs()) {
      Instant last = lastWords.merge(run.jvm.runId(), Instant.ofEpochMilli(run.lastMillis), LATER);
      ends.put(
          run.jvm.runId(),
          new RunEnd(RunEnd.Kind.valueOf(run.states.kind().name()), last, run.states.blindness()));
    }
    return new Recording(
        index.runs().stream().map(run -> JvmInfo.of(run.jvm)).collect(Collectors.toList()),
        ends,
        index.snapshots(),
        index.profiles(),
        alerts,
        index.incidents(),
        figures,
        index.warnings());
  }

  /** The runs of the JVMs that have written to it. */
  public List<JvmInfo> runs() {
    return Collections.unmodifiableList(runs);
  }

  /**
   * How that run has ended, as of the time of reading.
   *
   * @throws IllegalArgumentException if it is none of {@link #runs()}
   */
  public RunEnd endOf(JvmInfo run) {
    RunEnd end = ends.get(run.runId());
    if (end == null || !runs.contains(run)) {
      throw new IllegalArgumentException(
          "This recording has no run " + Text.printable(run.runId()) + ".");
    }
    return end;
  }

  /** The part of it that is of one run. */
  public Recording only(JvmInfo run) {
    String id = run.runId();
    return new Recording(
        only(runs, JvmInfo::runId, id),
        ends,
        only(snapshots, entry -> entry.runId, id),
        only(profiles, entry -> entry.runId, id),
        only(alerts, Alert::runId, id),
        only(incidents, entry -> entry.runId, id),
        only(figures, Figures::runId, id),
        warnings);
  }

  private static <T> List<T> only(List<T> all, Function<T, String> runId, String wanted) {
    return all.stream().filter(it -> runId.apply(it).equals(wanted)).collect(Collectors.toList());
  }

  /**
   * Each is decoded on access. Past the first 16 MB they are read from their files then, and one
   * that has been deleted since gives an {@link java.io.UncheckedIOException}.
   */
  public List<HeapSnapshot> snapshots() {
    return Messages.view(
        snapshots, entry -> new HeapSnapshot(new SnapshotContent(entry.snapshot())));
  }

  /** When each of the {@link #snapshots()} was taken. It decodes none. */
  List<Long> snapshotMillis() {
    return Messages.map(snapshots, entry -> entry.millis);
  }

  /** The monitors' profiles and those of the incidents. Each is decoded on access too. */
  public List<HeapProfile> profiles() {
    return Messages.view(profiles, entry -> new HeapProfile(new ProfileContent(entry.profile())));
  }

  /** What the monitors raised. */
  public List<Alert> alerts() {
    return Collections.unmodifiableList(alerts);
  }

  /** Each is decoded on access, as the snapshots are. */
  public List<Incident> incidents() {
    return Messages.view(incidents, entry -> new Incident(entry.message()));
  }

  /** About one reading for each minute. */
  public List<Figures> figures() {
    return Collections.unmodifiableList(figures);
  }

  /** What was left out, and why. */
  public List<String> warnings() {
    return Collections.unmodifiableList(warnings);
  }

  @Override
  public String toString() {
    return Text.format(
        "A recording of %s, with %s, %s and %s.",
        Text.count(runs.size(), "run"),
        Text.count(snapshots.size(), "snapshot"),
        Text.count(alerts.size(), "alert"),
        Text.count(incidents.size(), "incident"));
  }
}
