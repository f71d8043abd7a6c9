package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;

/** All that is no leak, at once and in a busy application, for as many seconds as the argument. */
public final class Calm {
  private static final long MAX = Runtime.getRuntime().maxMemory();
  private static final int LEAST_SNAPSHOTS = 6;
  private static final int ENTRY_BYTES = 1000;

  static Object kept;

  private Calm() {}

  public static void main(String[] args) throws Exception {
    int ticks = 100 * Integer.parseInt(args[0]);
    try (HeapMonitor monitor = HeapMonitor.builder().interval(Duration.ofSeconds(1)).start()) {
      // The warm-up.
      Creep.busyShop();
      Queue<byte[]> cache = new ArrayDeque<>();
      List<long[]> batch = new ArrayList<>();
      // Silence counts only from a monitor that has looked, however slow the machine is.
      for (int tick = 0; tick < ticks || monitor.history().size() < LEAST_SNAPSHOTS; tick++) {
        for (int i = 0; i < MAX / 5 / ENTRY_BYTES / 300; i++) {
          cache.add(new byte[ENTRY_BYTES]);
          batch.add(new long[ENTRY_BYTES / 24]);
        }
        while (cache.size() > MAX / 5 / ENTRY_BYTES) {
          cache.remove();
        }
        if (batch.size() > MAX / 11 / (ENTRY_BYTES / 3)) {
          batch.clear();
        }
        kept = tick == ticks / 2 ? new int[(int) (MAX / 40)] : kept;
        // Nothing but a collection frees these.
        ByteBuffer.allocateDirect(100_000).put((byte) 1);
        Thread.sleep(10);
      }
      check("there is no alert", () -> equal("alerts", monitor.alerts(), Collections.emptyList()));
      check(
          "a cache that is full does not grow",
          () ->
              holds(
                  monitor.growing().stream()
                      .noneMatch(
                          it -> it.info().name().matches("\\[[BI]") && it.bytesGained() > MAX / 20),
                  monitor.growing()));
    }
  }
}
