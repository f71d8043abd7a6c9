package io.heapstats.cli;

import picocli.CommandLine.Option;

/** The option that lets some of the application's data into a result. */
final class Keys {
  @Option(
      names = "--keys",
      description =
          "Shows the keys of maps and the names of objects along each path. They may be secret. It"
              + " takes a running JVM or a heap dump.")
  boolean areShown;
}
