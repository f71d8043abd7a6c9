package io.heapstats.cli;

import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    description =
        "As growth, and exits with 1 if anything keeps growing or the JVM has run out of memory.",
    footer = {"  heapstats check --min 5m build/heapstats"})
final class CheckCommand extends GrowthCommand {
  @Override
  public Integer call() throws IOException {
    if (print()) {
      return Main.FOUND;
    } else if (!blindness.isEmpty()) {
      throw new IOException("That is no pass, as the monitor was not looking to the end.");
    }
    return 0;
  }
}
