package io.heapstats.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "leaks",
    description =
        "Says where memory piles up in a running JVM, and who holds it. It pauses the JVM once.",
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
      output.note(answer.note);
      Report report = new Report("suspects", "retainedBytes", "trace");
      report.isProse = true;
      answer.rows.forEach(row -> report.add(Long.valueOf(row.get(0)), row.get(1)));
      report.headline = answer.rows.isEmpty() ? "Memory piles up nowhere." : "";
      output.print(report);
    }
    return 0;
  }
}
