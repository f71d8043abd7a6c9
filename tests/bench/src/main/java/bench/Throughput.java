package bench;

import io.heapstats.HeapMonitor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import scenarios.Scenario;
import scenarios.fixture.Shop;

/** Keeps each core busy with a shop, in turn with and without a monitor in its default settings. */
public final class Throughput {
  private static final int RUNS = 5;
  private static final int REQUESTS_PER_READING = 1000;
  private static final long MEASURED_MILLIS = 15_000;

  /** A new monitor takes its first snapshots in quick succession. */
  private static final long SETTLING_MILLIS = 15_000;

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
    Thread.sleep(SETTLING_MILLIS);
    Samples without = new Samples();
    Samples with = new Samples();
    Path folder = Files.createTempDirectory("bench");
    for (int run = 0; run < RUNS; run++) {
      without.add(millisPerReading());
      try (HeapMonitor monitor = HeapMonitor.builder().recordTo(folder).start()) {
        Thread.sleep(SETTLING_MILLIS);
        with.add(millisPerReading());
      }
    }
    LongRecording.delete(folder);
    System.out.printf(
        Locale.ROOT,
        "1,000 requests, monitored | %s | %s | %.1f %% of the throughput | |%n",
        without,
        with,
        100 * without.median() / with.median());
  }

  private static double millisPerReading() throws InterruptedException {
    long before = SERVED.sum();
    long start = System.nanoTime();
    Thread.sleep(MEASURED_MILLIS);
    return (System.nanoTime() - start) / 1e6 * REQUESTS_PER_READING / (SERVED.sum() - before);
  }
}
