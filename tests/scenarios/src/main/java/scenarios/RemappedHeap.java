package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.holds;

import io.heapstats.Figure;
import io.heapstats.Figures;
import io.heapstats.HeapMonitor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Instant;

/** ZGC uses all of its heap, at each of its addresses. None of that is native memory. */
public final class RemappedHeap {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final byte[][] RING = new byte[1000][];

  private RemappedHeap() {}

  public static void main(String[] args) throws Exception {
    for (long bytes = 0; bytes < 6 * HEAP; bytes += 8000) {
      RING[(int) (bytes / 8000 % RING.length)] = new byte[8000];
    }
    try (HeapMonitor monitor = HeapMonitor.builder().start()) {
      Instant now = Instant.now();
      await(() -> !monitor.figures().isEmpty() && Watches.last(monitor).at().isAfter(now));
      Figures figures = Watches.last(monitor);
      long outside =
          figures.get(Figure.RESIDENT).getAsLong() - figures.get(Figure.HEAP_RESIDENT).getAsLong();
      long expected = status("RssAnon:") + status("RssFile:");
      check(
          "what is resident outside the heap is what the kernel does not count as shared",
          () -> holds(Math.abs(outside - expected) < HEAP / 8, outside + ", expected " + expected));
    }
  }

  private static long status(String key) throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/status")).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }
}
