package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.HeapMonitor;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import io.heapstats.internal.live.Readings;
import io.heapstats.web.DiagnosticsServer;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.Scanner;

/** A monitor whose pause limit is too short for this heap, on a collector with full collections. */
public final class TightLimits {
  private static final Object[] HELD = new Object[4_000_000];
  private static final int COLLECTIONS = 6;

  private TightLimits() {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(HELD, i -> new long[2]);
    System.gc();
    Path folder = Paths.get("recording");
    try (HeapMonitor monitor =
            HeapMonitor.builder().recordTo(folder).pauseLimit(Duration.ofMillis(1)).start();
        DiagnosticsServer server = DiagnosticsServer.start(0)) {
      await(() -> monitor.limitations().toString().contains("not looking"));
      check("it says why", () -> says(monitor.limitations().toString(), "heapstats.pause.limit"));
      check("the metrics say so", () -> holds(new Readings().isBlind(), "it looks"));
      check(
          "the verdict says so",
          () -> {
            try (Scanner in =
                new Scanner(server.uri().resolve("api/status").toURL().openStream(), "UTF-8")) {
              says(
                  in.useDelimiter("\\A").next().replaceFirst(".*\"verdict\"", ""),
                  "UNKNOWN",
                  "not looking");
            }
          });
      long pauses = new Readings().getPauseCount();
      for (int i = 0; i < COLLECTIONS; i++) {
        System.gc();
        Thread.sleep(150);
      }
      check(
          "a count in a full collection is given up, and not tried each time",
          () -> {
            equal("snapshots", monitor.history().size(), 0);
            holds(new Readings().getPauseCount() - pauses < COLLECTIONS, "each was tried");
          });
      check(
          "a running JVM's recording says both",
          () -> {
            await(() -> endIn(folder).blindness().isPresent());
            RunEnd end = endIn(folder);
            equal(end, end.kind(), RunEnd.Kind.RUNNING);
            says(end.blindness().orElse(""), "not looking");
          });
    }
  }

  private static RunEnd endIn(Path folder) throws IOException {
    Recording recording = Recording.read(folder);
    return recording.endOf(recording.runs().get(0));
  }
}
