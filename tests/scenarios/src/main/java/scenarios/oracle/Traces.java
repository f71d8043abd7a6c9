package scenarios.oracle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static scenarios.Scenario.holds;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import scenarios.Scenario;

/** Checks of a trace's text. Each text goes to {@code traces.txt}, for a person to read too. */
public final class Traces {
  private Traces() {}

  /** The message of the {@code AssertionError} that it must throw. */
  public static String failureOf(Scenario.Action assertion) throws Exception {
    try {
      assertion.run();
    } catch (AssertionError expected) {
      return shown(expected.getMessage());
    }
    throw new AssertionError("the assertion has passed");
  }

  public static String shown(Object trace) throws IOException {
    Files.write(Paths.get("traces.txt"), (trace + "\n\n====\n").getBytes(UTF_8), CREATE, APPEND);
    return trace.toString();
  }

  public static void says(String trace, String... parts) {
    for (String part : parts) {
      holds(trace.contains(part), "no " + part + " in " + trace);
    }
    holds(!trace.contains("io.heapstats"), "the library shows in " + trace);
  }
}
