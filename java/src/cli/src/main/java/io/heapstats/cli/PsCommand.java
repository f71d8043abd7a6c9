package io.heapstats.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "ps", description = "Lists the JVMs that can be asked.", footer = "  heapstats ps")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PsCommand implements Callable<Integer> {
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    String own = ManagementFactory.getRuntimeMXBean().getName();
    Report report = new Report("jvms", "pid", "main");
    boolean forPeople = output.format == Output.Format.TABLE;
    AttachApi.jvms()
        .forEach(
            (pid, command) -> {
              if (!own.startsWith(pid + "@")) {
                // The arguments may have secrets.
                report.add(forPeople ? pid.toString() : (Object) pid, command.split(" ", 2)[0]);
              }
            });
    report.headline = report.rows.isEmpty() ? "There is no other JVM of this user." : "";
    output.print(report);
    return 0;
  }
}
