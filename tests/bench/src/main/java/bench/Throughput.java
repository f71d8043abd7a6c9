package bench;

import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import scenarios.Scenario;
import scenarios.fixture.Shop;

/**
 * Keeps each core busy with a shop, and measures what a monitor costs it: between its snapshots,
 * and for each snapshot. The machine's own noise needs many short turns.
 */
public final class Throughput {
  private static final int TURNS = 60;
  private static final int SNAPSHOTS = 7;
  private static final long TURN_MILLIS = 500;
  private static final long WARM_UP_MILLIS = 15_000;

  /** An application starts its monitor once, so a turn leaves out the start and the closing. */
  private static final long SETTLING_MILLIS = 200;

  /** Long enough for a concurrent cycle and the mixed collections after it. */
  private static final long SNAPSHOT_MILLIS = 4000;

  private static final long DEFAULT_INTERVAL_MILLIS = 300_000;
  private static final LongAdder SERVED = new LongAdder();

  private Throughput() {}

  public static void main(String[] args) throws Exception {
    int cores = Runtime.getRuntime().availableProcessors();
    for (int i = 0; i < cores; i++) {
      Shop shop = new Shop(1_000_000 / cores);
      Scenario.daemon(
          () -> {
            while (true) {
              shop.serve();
              SERVED.increment();
            }
          });
    }
    Thread.sleep(WARM_UP_MILLIS);
    Path folder = Files.createTempDirectory("bench");
    double without = 0;
    double with = 0;
    for (int turn = 0; turn < TURNS; turn++) {
      Thread.sleep(SETTLING_MILLIS);
      without += perMilli(TURN_MILLIS);
      try (HeapMonitor monitor =
          HeapMonitor.builder().recordTo(folder).requestSnapshots(false).start()) {
        Thread.sleep(SETTLING_MILLIS);
        with += perMilli(TURN_MILLIS);
      }
    }
    Samples lost = new Samples();
    for (int run = 0; run < SNAPSHOTS; run++) {
      double usual = perMilli(SNAPSHOT_MILLIS);
      try (HeapMonitor monitor = HeapMonitor.builder().recordTo(folder).start()) {
        lost.add(SNAPSHOT_MILLIS * (1 - perMilli(SNAPSHOT_MILLIS) / usual));
        holds(!monitor.history().isEmpty(), "the snapshot took longer than it was given");
      }
    }
    LongRecording.delete(folder);
    double between = 100 * with / without;
    double overall = between * (1 - lost.median() / DEFAULT_INTERVAL_MILLIS);
    System.out.printf(Locale.ROOT, "throughput between snapshots | | | %.1f %% | |%n", between);
    System.out.printf(
        Locale.ROOT,
        "work lost to a snapshot; throughput in all | | %s | %.1f %% | |%n",
        lost,
        overall);
  }

  private static double perMilli(long millis) throws InterruptedException {
    long before = SERVED.sum();
    long start = System.nanoTime();
    Thread.sleep(millis);
    return (SERVED.sum() - before) * 1e6 / (System.nanoTime() - start);
  }
}
