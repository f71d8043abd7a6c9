package io.heapstats.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "attach",
    description = "Leaves a monitor running in a JVM, as -javaagent does at its start.",
    footer = {
      "  heapstats attach 4711 record.to=/var/log/heapstats interval=2min",
      "  heapstats attach --stop 4711"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AttachCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "PID", description = "The JVM's process.")
  long pid;

  @Parameters(index = "1..*", paramLabel = "NAME=VALUE", description = "Settings.")
  List<String> settings = new ArrayList<>();

  @Option(names = "--stop", description = "Ends the monitor that an agent has started.")
  boolean stop;

  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    String options = Options.settings(output, settings);
    try (Target target = new Target(main.jar, pid)) {
      target.ask(stop ? "detach" : "attach", options);
    }
    output.note(
        "JVM "
            + pid
            + (stop
                ? " has no monitor of an agent now."
                : " has a monitor now. Its alerts go to that JVM's log."));
    return 0;
  }
}
