package io.heapstats.cli;

import io.heapstats.agent.Reply;
import io.heapstats.agent.Request;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "doctor",
    description = "Says what works on a JVM, and why the rest does not.",
    footer = {"  heapstats doctor", "  heapstats doctor 4711"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DoctorCommand implements Callable<Integer> {
  @Parameters(
      arity = "0..1",
      paramLabel = "PID",
      description = "Without it, the JVM that runs this command.")
  @Nullable Long pid;

  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    Reply answer = pid == null ? ofThisJvm() : of(pid);
    Report report = new Report("features", "feature", "state", "reason");
    answer.rows().forEach(row -> report.add(row.toArray()));
    report.headline = answer.note();
    report.facts.put("jvm", answer.note());
    output.print(report);
    return answer.rows().get(0).get(1).equals("on") ? 0 : Main.FAILED;
  }

  private static Reply ofThisJvm() {
    Reply reply = new Reply();
    Request.capabilities(reply);
    return reply;
  }

  private Reply of(long process) throws IOException {
    try (Target target = new Target(main.jar, process)) {
      return target.ask("doctor", "");
    }
  }
}
