package io.heapstats.cli;

import io.heapstats.HeapGraph;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
    name = "graph",
    description =
        "Saves who refers to whom in a running JVM, in one pause, or makes such a file of a heap"
            + " dump. The file is small, and has no contents of objects.",
    footer = {
      "  heapstats graph 4711 -o shop.heapgraph",
      "  heapstats graph java_pid4711.hprof -o shop.heapgraph"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class GraphCommand implements Callable<Integer> {
  @Mixin Heap heap;

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      description = "The file to write, for leaks, explore, waste, diff and view.")
  Path file;

  @Spec CommandSpec spec;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    OutputFile.GRAPH.requireReplaceable(file);
    SnapshotFile.requirePlace(file);
    if (heap.isJvm()) {
      try (Target target = new Target(main.jar, heap.pid())) {
        note("Saving the graph of JVM " + heap.pid() + " ...");
        note("It has paused for " + target.ask("graph", "").text("pause") + ".");
        try (InputStream in =
            Files.newInputStream(target.request.graph(), LinkOption.NOFOLLOW_LINKS)) {
          SnapshotFile.replace(file, in);
        }
      }
    } else {
      try (HeapGraph graph = Heap.read(heap.path, false, this::note);
          Progress progress = Progress.ofAnalysis(heap.path, this::note)) {
        note(graph.toString());
        graph.writeTo(file);
      }
    }
    note("Saved " + Text.bytes(Files.size(file)) + " to " + file + ".");
    return 0;
  }

  private void note(String text) {
    spec.commandLine().getErr().println(Text.printable(text));
  }
}
