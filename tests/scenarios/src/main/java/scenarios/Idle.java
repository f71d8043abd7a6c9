package scenarios;

import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * An application that knows nothing of the library. It holds some objects, says so with the file
 * {@code ready}, and collects without pause, if it has an argument, until its input ends.
 */
public final class Idle {
  static final Idle[] HELD = new Idle[200_000];

  private Idle() {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(HELD, i -> new Idle());
    if (args.length > 0) {
      daemon(
          () -> {
            while (true) {
              System.gc();
            }
          });
    }
    Files.createFile(Paths.get("ready"));
    equal("input", System.in.read(), -1);
    holds(
        Idle.class.getResource("/picocli/CommandLine.class") == null,
        "the agent's picocli is in sight");
  }
}
