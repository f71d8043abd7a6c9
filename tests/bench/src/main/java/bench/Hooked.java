package bench;

import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;

/** The longest pause of a collection with a listener, beside that of one without. */
final class Hooked {
  private static final int RUNS = 7;

  private Hooked() {}

  static String compare(Ticker ticker, String what, SnapshotOptions options, Callable<?> collect)
      throws Exception {
    Samples without = new Samples();
    Samples with = new Samples();
    for (int run = 0; run < RUNS; run++) {
      without.add(ticker.stallDuring(collect));
      Semaphore heard = new Semaphore(0);
      try (Subscription subscription =
          HeapStats.onCollection(options, snapshot -> heard.release())) {
        with.add(
            ticker.stallDuring(
                () -> {
                  collect.call();
                  heard.acquire();
                  return null;
                }));
      }
    }
    return String.join(
        " | ", what, without.toString(), with.toString(), with.over(without) + " as long", "", "");
  }
}
