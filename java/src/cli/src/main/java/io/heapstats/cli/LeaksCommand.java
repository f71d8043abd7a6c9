package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.Results;
import io.heapstats.internal.profile.Suspicion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "leaks",
    description =
        "Says where memory piles up in a running JVM, and who holds it. It pauses the JVM once"
            + " for a graph, and if that is refused, for a profile.",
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
      if (Files.isRegularFile(target.request.profile(), LinkOption.NOFOLLOW_LINKS)) {
        output.note("The graph was refused. " + answer.note);
        addLargestHolders(report, HeapProfile.read(target.request.profile()));
      } else {
        output.note(answer.note);
        answer.rows.forEach(row -> report.add(Long.valueOf(row.get(0)), row.get(1)));
        report.facts.put("source", "graph");
      }
      report.headline = report.rows.isEmpty() ? "Memory piles up nowhere." : "";
      output.print(report);
    }
    return 0;
  }

  private void addLargestHolders(Report report, HeapProfile profile) {
    output.note(
        "These are the largest holders of a profile in its place. Other holders may keep a part of"
            + " their bytes alive too.");
    report.facts.put("source", "profile");
    new Suspicion(null, Results.contentOf(profile), null)
        .largest.forEach(it -> report.add(it.trace.retainedBytes, it.toString()));
  }
}
