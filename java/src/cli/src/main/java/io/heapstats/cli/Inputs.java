package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.heapstats.Figure;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Files and folders of any kind, as histograms. Those of recordings are decoded on access. */
final class Inputs {
  private static final byte[] MAGIC = "HEAPSTAT".getBytes(US_ASCII);

  private Inputs() {}

  static Recording recording(Path path, Output output) throws IOException {
    Recording recording = Recording.read(path);
    recording.warnings().forEach(warning -> output.note("Left out: " + warning));
    return recording;
  }

  /** One series for each run that has snapshots, oldest first. There is at least one. */
  static List<List<Histogram>> runs(Path path, Output output) throws IOException {
    if (!isRecording(path)) {
      return HistogramText.read(path, output::note);
    }
    List<List<Histogram>> runs = new ArrayList<>();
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
      runs.add(Messages.view(snapshots, snapshot -> Histogram.of(snapshot, own, blindness)));
    }
    runs.removeIf(List::isEmpty);
    if (runs.isEmpty()) {
      throw SnapshotFile.unreadable(path, "it has no snapshot");
    }
    return runs;
  }

  /** The series of the run that began last. */
  static List<Histogram> lastRun(Path path, Output output) throws IOException {
    List<List<Histogram>> runs = runs(path, output);
    if (runs.size() > 1) {
      output.note(
          Text.format("%s has %d runs. This is the one that began last.", path, runs.size()));
    }
    return runs.get(runs.size() - 1);
  }

  static Histogram last(Path path, Output output) throws IOException {
    List<Histogram> series = lastRun(path, output);
    if (series.size() > 1) {
      output.note(Text.format("%s has %,d histograms. This is the last.", path, series.size()));
    }
    return series.get(series.size() - 1);
  }

  /** A pipe is taken for text, as it can be read only once. */
  private static boolean isRecording(Path path) throws IOException {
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
