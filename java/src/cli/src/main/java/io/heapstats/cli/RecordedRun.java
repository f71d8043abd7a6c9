package io.heapstats.cli;

import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.RecordedSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The run of a recording that a page is about. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RecordedRun {
  @Parameters(
      paramLabel = "FILE",
      description = "A recording's file or folder, a snapshot, or a profile.")
  Path path;

  @Option(
      names = "--run",
      paramLabel = "ID",
      description = "A run, as show prints it; by default the one that began last.")
  String id = "";

  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  RecordedSource read() throws IOException {
    Recording recording = Recording.read(path);
    recording.warnings().forEach(warning -> note("Left out: " + warning));
    List<JvmInfo> runs = new ArrayList<>(recording.runs());
    String all = runs.stream().map(JvmInfo::runId).collect(Collectors.joining(", "));
    runs.removeIf(
        run ->
            id.isEmpty()
                ? recording.only(run).snapshots().isEmpty()
                    && recording.only(run).profiles().isEmpty()
                    && recording.only(run).incidents().isEmpty()
                : !run.runId().equalsIgnoreCase(id));
    if (runs.isEmpty()) {
      throw SnapshotFile.unreadable(
          path,
          id.isEmpty()
              ? "it has no snapshot and no profile"
              : "it has no run " + id + ", only " + all);
    } else if (runs.size() > 1) {
      note("This is the run that began last. For another, give --run one of " + all + ".");
    }
    return new RecordedSource(recording.only(runs.get(runs.size() - 1)));
  }

  void note(String text) {
    spec.commandLine().getErr().println(Text.printable(text));
  }
}
