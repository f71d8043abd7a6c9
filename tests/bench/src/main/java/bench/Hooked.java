package bench;

import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.util.Arrays;
import java.util.concurrent.Semaphore;
import scenarios.oracle.Histogram;

/** The longest pause of a collection with a listener, beside that of one without. */
final class Hooked {
  private static final int RUNS = 5;

  private Hooked() {}

  /** Prints a row for each of {@code kinds}. */
  static void compare(Ticker ticker, String what, SnapshotOptions... kinds) throws Exception {
    Samples without = new Samples();
    Samples[] with = new Samples[kinds.length];
    Arrays.setAll(with, i -> new Samples());
    for (int run = 0; run < RUNS; run++) {
      without.add(ticker.stallDuring(() -> Histogram.command("gcRun")));
      for (int i = 0; i < kinds.length; i++) {
        with[i].add(stallWithListener(ticker, kinds[i]));
      }
    }
    for (int i = 0; i < kinds.length; i++) {
      System.out.printf(
          "%s, %s | %s | %s | %s as long | |%n",
          what, kinds[i], without, with[i], with[i].over(without));
    }
  }

  private static double stallWithListener(Ticker ticker, SnapshotOptions options) throws Exception {
    Semaphore heard = new Semaphore(0);
    try (Subscription subscription = HeapStats.onCollection(options, snapshot -> heard.release())) {
      return ticker.stallDuring(
          () -> {
            Histogram.command("gcRun");
            heard.acquire();
            return null;
          });
    }
  }
}
