package scenarios;

import static scenarios.Scenario.daemon;

import io.heapstats.Engine;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.SnapshotOptions;
import java.nio.file.Paths;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Fills the heap in the way that its first argument says, and catches nothing. */
public final class Death {
  private static final Queue<Object> HOARD = new ConcurrentLinkedQueue<>();
  private static final int THREADS = 8;

  /** How it runs out. */
  public enum Way {
    SUDDEN,
    SLOW,
    ON_MANY_THREADS,
    AMID_SNAPSHOTS,
    HUGE_ARRAY,
    TOO_LONG_ARRAY,
    AFTER_CLOSING
  }

  private Death() {}

  /** With a second argument it starts no monitor of its own. */
  public static void main(String[] args) throws Exception {
    Way way = Way.valueOf(args[0]);
    HeapMonitor monitor =
        args.length > 1 ? null : HeapMonitor.builder().recordTo(Paths.get("recording")).start();
    if (way == Way.AFTER_CLOSING) {
      monitor.close();
    }
    for (int i = 1; way == Way.ON_MANY_THREADS && i < THREADS; i++) {
      daemon(() -> fill(Way.SUDDEN));
    }
    if (way == Way.AMID_SNAPSHOTS) {
      // The portable engine allocates while it has the heap to itself, so it can run out then.
      SnapshotOptions portable = SnapshotOptions.live().withEngine(Engine.PORTABLE);
      HeapStats.snapshot(portable);
      daemon(
          () -> {
            while (true) {
              try {
                HeapStats.snapshot(portable);
              } catch (OutOfMemoryError | HeapStatsException full) {
                Thread.sleep(1);
              }
            }
          });
    }
    fill(way);
  }

  private static void fill(Way way) throws InterruptedException {
    for (int i = 1; ; i++) {
      HOARD.add(new byte[2000]);
      if (way == Way.SLOW && i % 64 == 0) {
        Thread.sleep(4);
      } else if (i == 5000 && (way == Way.HUGE_ARRAY || way == Way.TOO_LONG_ARRAY)) {
        HOARD.add(new long[way == Way.HUGE_ARRAY ? 1 << 30 : Integer.MAX_VALUE]);
      }
    }
  }
}
