package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.Results;
import io.heapstats.agent.GraphQuestion;
import io.heapstats.agent.Reply;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.profile.Suspicion;
import io.heapstats.internal.trace.Suspects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "leaks",
    description =
        "Says where memory piles up in a running JVM or in a file, and who holds it. If a monitor"
            + " runs in that JVM, it begins with what that knows. It pauses the JVM once for a"
            + " graph, and if that is refused, for a profile.",
    footer = {"  heapstats leaks 4711", "  heapstats leaks java_pid4711.hprof --keys"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LeaksCommand implements Callable<Integer> {
  @Mixin Heap heap;
  @Mixin Keys keys;
  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    GraphQuestion question =
        new GraphQuestion(GraphQuestion.Kind.SUSPECTS, "", 0, 1, keys.areShown);
    Report report = new Report("suspects", "retainedBytes", "trace");
    report.isProse = true;
    if (heap.isJvm()) {
      askJvm(question, report);
    } else if (Inputs.isRecording(heap.path) && !keys.areShown) {
      Run run = Inputs.lastRun(heap.path, output);
      if (run.profiles.isEmpty()) {
        throw SnapshotFile.unreadable(
            heap.path,
            "it has no graph and no profile, so it names no holders. For its incidents, use show");
      }
      addLargestHolders(report, run.lastProfile(output));
    } else {
      addSuspects(report, heap.ask(question, main, output));
    }
    if (output.format == Output.Format.TABLE) {
      surround(report);
    }
    output.print(report);
    return 0;
  }

  private void askJvm(GraphQuestion question, Report report) throws IOException {
    try (Target target = new Target(main.jar, heap.pid())) {
      output.note("Copying the graph of JVM " + heap.pid() + ", and searching it ...");
      Reply answer = target.ask("leaks", question.toString());
      report.facts.put("monitor", answer.text("monitor"));
      if (Files.isRegularFile(target.request.profile(), LinkOption.NOFOLLOW_LINKS)) {
        output.note("The graph was refused. " + answer.note());
        addLargestHolders(report, HeapProfile.read(target.request.profile()));
      } else {
        output.note(answer.note());
        addSuspects(report, answer);
      }
    }
  }

  private static void addSuspects(Report report, Reply answer) {
    answer.rows().forEach(row -> report.add(Long.valueOf(row.get(0)), row.get(1)));
    report.facts.put("source", "graph");
    Stream.of("warnings", "verdict", "remainder")
        .forEach(it -> report.facts.put(it, answer.text(it)));
  }

  /** People get as paragraphs what JSON has as facts. */
  private static void surround(Report report) {
    List<List<Object>> suspects = new ArrayList<>(report.rows);
    report.rows.clear();
    report.add(report.facts.getOrDefault("monitor", ""));
    report.add(report.facts.getOrDefault("warnings", ""));
    report.add(report.facts.getOrDefault("verdict", ""));
    report.rows.addAll(suspects);
    report.add(report.facts.getOrDefault("remainder", ""));
    report.rows.removeIf(Collections.singletonList("")::equals);
  }

  private void addLargestHolders(Report report, HeapProfile profile) {
    output.note(
        "These are the largest holders of a profile, in place of a graph. Other holders may keep a"
            + " part of their bytes alive too.");
    report.facts.put("warnings", profile.blindSpots().orElse(""));
    Suspects suspects =
        new Suspects(
            new Suspicion(null, Results.contentOf(profile), null, false).largest,
            profile.totalBytes());
    suspects.list.forEach(it -> report.add(it.trace.retainedBytes, suspects.textOf(it)));
    report.facts.put("source", "profile");
    report.facts.put("verdict", suspects.verdict());
    report.facts.put("remainder", suspects.remainder());
  }
}
