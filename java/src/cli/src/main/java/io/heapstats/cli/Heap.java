package io.heapstats.cli;

import io.heapstats.HeapGraph;
import io.heapstats.Results;
import io.heapstats.agent.GraphQuestion;
import io.heapstats.agent.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import picocli.CommandLine.Parameters;

/** The heap that a command is about: that of a running JVM, or one in a file. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Heap {
  @Parameters(
      index = "0",
      paramLabel = "PID|FILE",
      description = "A JVM's process, a graph file, or a heap dump (.hprof or .hprof.gz).")
  Path path;

  /** A file that has a number for its name goes first. */
  boolean isJvm() {
    return path.toString().matches("\\d{1,18}") && !Files.exists(path);
  }

  long pid() {
    return Long.parseLong(path.toString());
  }

  /** Reads a graph file or a heap dump, and keeps people informed while that takes long. */
  static HeapGraph read(Path file, boolean showsKeys, Consumer<String> note) throws IOException {
    try (Progress progress = Progress.ofGraph(file, note)) {
      return showsKeys ? HeapGraph.readWithKeys(file) : HeapGraph.read(file);
    }
  }

  /** A running JVM pauses for it. */
  Reply ask(GraphQuestion question, Main main, Output output) throws IOException {
    Reply reply = new Reply();
    if (isJvm()) {
      try (Target target = new Target(main.jar, pid())) {
        output.note("Copying the graph of JVM " + pid() + ", and searching it ...");
        reply = target.ask("explore", question.toString());
      }
    } else {
      try (HeapGraph graph = read(path, question.showsKeys, output::note);
          Progress progress = Progress.ofAnalysis(path, output::note)) {
        question.ask(Results.explorerOf(graph).graph, reply);
      }
    }
    output.note(reply.note());
    return reply;
  }
}
