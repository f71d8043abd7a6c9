package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.Incident;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import scenarios.fixture.PluginLoader;

/** Runs out of what its first argument says. With a second, it starts no monitor of its own. */
public final class Exhaustion {
  private static final List<Object> HOARD = new ArrayList<>();

  private static int hoarded;

  private Exhaustion() {}

  static final class Block {
    final byte[] payload = new byte[4000];
  }

  public static void main(String[] args) throws Exception {
    Incident.Kind kind = Incident.Kind.valueOf(args[0].replace("SLOW_", ""));
    if (args.length == 1) {
      HeapMonitor monitor = HeapMonitor.builder().recordTo(Paths.get("recording")).start();
      HeapStats.snapshot();
      await(() -> !monitor.figures().isEmpty());
    }
    if (kind != Incident.Kind.HEAP) {
      askForTooLongAnArray();
    }
    System.gc();
    OutOfMemoryError error = exhaust(kind, args[0].startsWith("SLOW_"));
    // ZGC throws if the cycle that an allocation waits for began while the heap was still full.
    System.gc();
    Files.write(Paths.get("hoarded"), Collections.singleton("" + hoarded));
    check("the application gets its error", () -> holds(error.getMessage() != null, error));
  }

  private static void askForTooLongAnArray() {
    try {
      HOARD.add(new long[Integer.MAX_VALUE]);
    } catch (OutOfMemoryError error) {
      holds(error.getMessage().contains("exceeds VM limit"), error);
    }
  }

  private static OutOfMemoryError exhaust(Incident.Kind kind, boolean isSlow)
      throws InterruptedException {
    try {
      while (true) {
        if (kind == Incident.Kind.HEAP) {
          HOARD.add(new Block());
          if (isSlow && HOARD.size() % 20 == 0) {
            Thread.sleep(5);
          }
        } else if (kind == Incident.Kind.METASPACE) {
          HOARD.add(new PluginLoader().define("shop.Plugin"));
        } else {
          // No system has room for such a stack, so nothing else on the machine runs short.
          new Thread(null, () -> {}, "too large", 1L << 50).start();
        }
      }
    } catch (OutOfMemoryError error) {
      hoarded = HOARD.size();
      HOARD.clear();
      return error;
    }
  }
}
