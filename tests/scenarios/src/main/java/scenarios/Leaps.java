package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * An array doubles until one more doubling would exhaust the heap, and then rests. The budget is so
 * wide that a profile follows each leap at once, before a second snapshot has confirmed that.
 */
public final class Leaps {
  private static byte[] journal = new byte[0];

  private Leaps() {}

  public static void main(String[] args) throws Exception {
    System.setProperty("heapstats.pause.budget", "50%");
    try (HeapMonitor monitor = HeapMonitor.builder().start()) {
      for (int megabytes : new int[] {0, 4, 8, 16, 32, 64}) {
        journal = Arrays.copyOf(journal, megabytes << 20);
        collect(monitor, 2);
      }
      for (int i = 0; i < 20 && monitor.alerts().isEmpty(); i++) {
        collect(monitor, 1);
      }
      List<Alert> alerts = monitor.alerts();
      check(
          "the alert names the array",
          () ->
              equal(
                  monitor.growing(),
                  alerts.stream().findFirst().flatMap(Alert::holder),
                  Optional.of("scenarios.Leaps.journal")));
    }
  }

  /** Runs full collections until they have given the monitor so many more snapshots. */
  private static void collect(HeapMonitor monitor, int snapshots) throws InterruptedException {
    for (int wanted = monitor.history().size() + snapshots; monitor.history().size() < wanted; ) {
      System.gc();
      Thread.sleep(300);
    }
  }
}
