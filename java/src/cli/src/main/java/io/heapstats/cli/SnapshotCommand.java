package io.heapstats.cli;

import io.heapstats.HeapSnapshot;
import io.heapstats.Scope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "snapshot",
    description = "Counts a running JVM's heap, and lists what takes the most bytes.",
    footer = {
      "  heapstats snapshot 4711",
      "  heapstats snapshot --scope marked -o shop.heapstats 4711"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class SnapshotCommand implements Callable<Integer> {
  @Parameters(paramLabel = "PID", description = "The JVM's process.")
  long pid;

  @Option(
      names = "--scope",
      paramLabel = "SCOPE",
      description = "live (the default), all, or marked, which adds no pause to a cycle's own.")
  Scope scope = Scope.LIVE;

  @Option(
      names = "--references",
      description = "Also counts the references between classes, for the file.")
  boolean references;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also saves the snapshot.")
  @Nullable Path file;

  @Mixin Rows rows;
  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    if (rows.needsHolders()) {
      throw new ParameterException(
          output.spec.commandLine(),
          "A snapshot names no holders. For those, use heapstats profile.");
    }
    OutputFile.RESULT.requireReplaceable(file);
    try (Target target = new Target(main.jar, pid)) {
      output.note("Counting the heap of JVM " + pid + " ...");
      target.ask("snapshot", scope + (references ? "+" : ""));
      HeapSnapshot snapshot = HeapSnapshot.read(target.request.snapshot());
      output.print(TopCommand.report(Histogram.of(snapshot), rows, output));
      if (file != null) {
        snapshot.writeTo(file);
        output.note("Saved to " + file + ".");
      }
    }
    return 0;
  }
}
