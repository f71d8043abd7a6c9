package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.heapstats.Figure;
import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.graph.GraphFiles;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Files and folders of any kind, as histograms and profiles. Those of recordings are decoded on
 * access.
 */
final class Inputs {
  private static final byte[] MAGIC = "HEAPSTAT".getBytes(US_ASCII);

  private Inputs() {}

  static Recording recording(Path path, Output output) throws IOException {
    Recording recording = Recording.read(path);
    recording.warnings().forEach(warning -> output.note("Left out: " + warning));
    return recording;
  }

  /** Each run that has histograms or profiles, oldest first. There is at least one. */
  static List<Run> runs(Path path, Output output) throws IOException {
    if (GraphFiles.isOne(path)) {
      return Arrays.asList(ofGraph(path, output));
    } else if (!isRecording(path)) {
      return Messages.map(
          HistogramText.read(path, output::note),
          series -> new Run(path, series, Collections.emptyList(), null));
    }
    List<Run> runs = new ArrayList<>();
    Recording recording = recording(path, output);
    for (JvmInfo jvm : recording.runs()) {
      Recording run = recording.only(jvm);
      List<HeapSnapshot> snapshots = run.snapshots();
      // A native agent writes incidents alone.
      if (snapshots.isEmpty()) {
        snapshots = new ArrayList<>();
        for (Incident incident : run.incidents()) {
          incident.snapshot().ifPresent(snapshots::add);
        }
      }
      long own =
          run.figures().stream()
              .mapToLong(it -> it.get(Figure.HEAP_MONITOR).orElse(0))
              .max()
              .orElse(0);
      String blindness = recording.endOf(jvm).blindness().orElse("");
      List<Histogram> histograms = Messages.view(snapshots, it -> Histogram.of(it, own, blindness));
      runs.add(new Run(path, histograms, run.profiles(), run));
    }
    runs.removeIf(run -> run.histograms.isEmpty() && run.profiles.isEmpty());
    if (runs.isEmpty()) {
      throw SnapshotFile.unreadable(path, "it has no snapshot and no profile");
    }
    return runs;
  }

  private static Run ofGraph(Path path, Output output) throws IOException {
    try (HeapGraph graph = Heap.read(path, false, output::note)) {
      output.note(graph.toString());
      return new Run(
          path,
          Collections.singletonList(Histogram.of(graph.snapshot())),
          Collections.singletonList(graph.profile()),
          null);
    }
  }

  /** The run that began last. */
  static Run lastRun(Path path, Output output) throws IOException {
    List<Run> runs = runs(path, output);
    if (runs.size() > 1) {
      output.note(
          Text.format("%s has %d runs. This is the one that began last.", path, runs.size()));
    }
    return runs.get(runs.size() - 1);
  }

  /** A pipe is taken for text, as it can be read only once. */
  static boolean isRecording(Path path) throws IOException {
    if (!Files.isRegularFile(path)) {
      return Files.isDirectory(path);
    }
    try (InputStream in = Files.newInputStream(path)) {
      byte[] start = new byte[MAGIC.length];
      int length = in.read(start);
      return length > 0
          && Arrays.equals(Arrays.copyOf(start, length), Arrays.copyOf(MAGIC, length));
    }
  }
}
