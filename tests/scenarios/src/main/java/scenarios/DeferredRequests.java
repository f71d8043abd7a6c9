package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.Semaphore;
import scenarios.fixture.LinkedLoad;

/**
 * Asks for cycles until G1 has put one off behind its mixed collections, and has begun it in a
 * young collection of the application's. It needs the collector's log, and a G1 that begins no
 * cycle by itself.
 */
public final class DeferredRequests {
  private static final String DEFERRED = "(Concurrent Start) (G1 Evacuation Pause)";

  /** For each cycle, so that the garbage never fills the heap. */
  private static final int REQUESTS = 30;

  private DeferredRequests() {}

  public static void main(String[] args) throws Exception {
    long committed = Runtime.getRuntime().totalMemory();
    Semaphore requests = new Semaphore(0);
    daemon(
        () -> {
          while (true) {
            requests.acquire();
            LinkedLoad.serve();
          }
        });
    check(
        "no cycle shrinks the heap",
        () -> {
          do {
            requests.drainPermits();
            requests.release(REQUESTS);
            HeapStats.snapshot(SnapshotOptions.marked());
            equal("the heap's size", Runtime.getRuntime().totalMemory(), committed);
          } while (Files.readAllLines(Paths.get("gc.log")).stream()
              .noneMatch(it -> it.contains(DEFERRED)));
        });
  }
}
