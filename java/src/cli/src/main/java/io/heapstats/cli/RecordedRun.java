package io.heapstats.cli;

import io.heapstats.HeapGraph;
import io.heapstats.Recording;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.graph.GraphFiles;
import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.GraphSource;
import io.heapstats.web.internal.RecordedSource;
import io.heapstats.web.internal.RunSummary;
import io.heapstats.web.internal.Source;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The run of a recording that a page is about, or its graph. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RecordedRun {
  @Parameters(
      paramLabel = "FILE",
      description = "A recording's file or folder, a snapshot, a profile, a graph or a heap dump.")
  Path path;

  @Option(
      names = "--run",
      paramLabel = "ID",
      description = "A run, as show prints it; by default the one that began last.")
  String id = "";

  @Option(
      names = "--since",
      paramLabel = "FILE",
      description = "For a graph or a heap dump, an earlier one to compare it with.")
  @Nullable Path since;

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  Source read() throws IOException {
    if (GraphFiles.isOne(path)) {
      GraphSource earlier = since == null ? null : readGraph(since, null);
      if (earlier != null) {
        earlier.close();
      }
      return readGraph(path, earlier);
    } else if (since != null) {
      throw new ParameterException(spec.commandLine(), "--since is for a graph or a heap dump.");
    }
    try (Progress progress = new Progress(path, this::note)) {
      return readRecording();
    }
  }

  private GraphSource readGraph(Path file, @Nullable GraphSource earlier) throws IOException {
    HeapGraph graph = Heap.read(file, false, this::note);
    note(graph.toString());
    try (Progress progress = Progress.ofAnalysis(file, this::note)) {
      return new GraphSource(graph, earlier);
    }
  }

  /** With {@code --run} it is about that run alone. Otherwise the reader can choose another. */
  private RecordedSource readRecording() throws IOException {
    Recording recording = Recording.read(path);
    recording.warnings().forEach(warning -> note("Left out: " + warning));
    List<RunSummary> runs = new ArrayList<>(RunSummary.of(recording));
    String all = runs.stream().map(it -> it.jvm.runId()).collect(Collectors.joining(", "));
    runs.removeIf(
        it ->
            id.isEmpty() ? isEmpty(recording.only(it.jvm)) : !it.jvm.runId().equalsIgnoreCase(id));
    if (runs.isEmpty()) {
      throw SnapshotFile.unreadable(
          path,
          id.isEmpty()
              ? "it has no snapshot and no profile"
              : "it has no run " + id + ", only " + all);
    } else if (runs.size() > 1) {
      note(
          "The page opens with the run that began last. For another, choose it there, or give --run"
              + " one of these:");
      runs.forEach(it -> note("  " + it.jvm.runId() + " " + it.fate + "."));
    }
    return new RecordedSource(recording, runs, runs.get(runs.size() - 1).jvm);
  }

  private static boolean isEmpty(Recording run) {
    return run.snapshots().isEmpty()
        && run.profiles().isEmpty()
        && run.incidents().isEmpty()
        && run.alerts().isEmpty();
  }

  void note(String text) {
    spec.commandLine().getErr().println(Text.printable(text));
  }
}
