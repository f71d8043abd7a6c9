package io.heapstats.cli;

import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "check",
    description = "As growth, and exits with 1 if anything keeps growing.",
    footer = {"  heapstats check --min 5m build/heapstats"})
final class CheckCommand extends GrowthCommand {
  @Override
  public Integer call() throws IOException {
    return print() ? Main.FOUND : 0;
  }
}
