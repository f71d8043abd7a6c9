package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.Results;
import io.heapstats.internal.profile.Suspicion;
import io.heapstats.internal.trace.Suspects;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "leaks",
    description =
        "Says where memory piles up in a running JVM, and who holds it. If a monitor runs there, it"
            + " begins with what that knows. It pauses the JVM once for a graph, and if that is"
            + " refused, for a profile.",
    footer = "  heapstats leaks 4711")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class LeaksCommand implements Callable<Integer> {
  @Parameters(paramLabel = "PID", description = "The JVM's process.")
  long pid;

  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    try (Target target = new Target(main.jar, pid)) {
      output.note("Copying the graph of JVM " + pid + ", and searching it ...");
      Target.Answer answer = target.ask("leaks", "");
      Report report = new Report("suspects", "retainedBytes", "trace");
      report.isProse = true;
      report.facts.put("monitor", answer.text("monitor"));
      if (Files.isRegularFile(target.request.profile(), LinkOption.NOFOLLOW_LINKS)) {
        output.note("The graph was refused. " + answer.note);
        addLargestHolders(report, HeapProfile.read(target.request.profile()));
      } else {
        output.note(answer.note);
        answer.rows.forEach(row -> report.add(Long.valueOf(row.get(0)), row.get(1)));
        report.facts.put("source", "graph");
        report.facts.put("verdict", answer.text("verdict"));
        report.facts.put("remainder", answer.text("remainder"));
      }
      if (output.format == Output.Format.TABLE) {
        surround(report);
      }
      output.print(report);
    }
    return 0;
  }

  /** People get as paragraphs what JSON has as facts. */
  private static void surround(Report report) {
    List<List<Object>> suspects = new ArrayList<>(report.rows);
    report.rows.clear();
    report.add(report.facts.getOrDefault("monitor", ""));
    report.add(report.facts.getOrDefault("verdict", ""));
    report.rows.addAll(suspects);
    report.add(report.facts.getOrDefault("remainder", ""));
    report.rows.removeIf(Collections.singletonList("")::equals);
  }

  private void addLargestHolders(Report report, HeapProfile profile) {
    output.note(
        "These are the largest holders of a profile in its place. Other holders may keep a part of"
            + " their bytes alive too.");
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
