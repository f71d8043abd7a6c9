package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.Recording;
import io.heapstats.internal.live.Readings;
import java.lang.ref.SoftReference;
import java.nio.file.Paths;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/**
 * A cache of soft references fills the heap. Later a real leak of the same class begins beside it,
 * unless there is an argument.
 */
public final class SoftCache {
  private static final int BLOCK = 16_000;
  private static final boolean IS_PORTABLE_SHENANDOAH =
      System.getProperty("expected.collector").equals("Shenandoah")
          && "portable".equals(System.getProperty("heapstats.engine"));
  private static final List<SoftReference<byte[]>> CACHE = new ArrayList<>();
  private static final List<byte[]> LEAKED = new ArrayList<>();

  private SoftCache() {}

  public static void main(String[] args) throws Exception {
    long max = Runtime.getRuntime().maxMemory();
    HeapMonitor monitor =
        HeapMonitor.builder()
            .recordTo(Paths.get("recording"))
            .pauseBudget(100)
            .pauseLimit(Duration.ofSeconds(20))
            .interval(Duration.ofMillis(50))
            .heapThreshold(50)
            .classThreshold(45)
            .start();
    fill(monitor, 65, block -> CACHE.add(new SoftReference<>(block)));
    check(
        "the cache is whole",
        () -> holds(CACHE.stream().allMatch(it -> it.get() != null), "cleared"));
    check("it has been seen", () -> holds(last(monitor).totalBytes() > max * 0.6, last(monitor)));
    check(
        "the metrics can subtract it",
        () -> holds(new Readings().softBytes() > max * 0.6, new Readings().softBytes()));
    check("it raises no alert", () -> equal("alerts", monitor.alerts(), Collections.emptyList()));
    check(
        "it leaves no incident",
        () -> equal("incidents", Recording.read(Paths.get("recording")).incidents().size(), 0));
    if (args.length > 0) {
      return;
    }

    CACHE.subList(CACHE.size() / 6, CACHE.size()).clear();
    fill(monitor, 60, LEAKED::add);
    check(
        "a leak beside it is named",
        () -> {
          Alert growth =
              monitor.alerts().stream()
                  .filter(it -> it.kind() == Alert.Kind.GROWTH)
                  .findFirst()
                  .orElse(null);
          holds(growth != null, monitor.alerts());
          says(growth.message(), "SoftCache.LEAKED");
        });
  }

  private static void awaitSnapshot(HeapMonitor monitor) throws Exception {
    Instant now = Instant.now();
    await(() -> !monitor.history().isEmpty() && last(monitor).takenAt().isAfter(now));
  }

  static HeapSnapshot last(HeapMonitor monitor) {
    List<HeapSnapshot> history = monitor.history();
    return history.get(history.size() - 1);
  }

  /** In steps of five percent of the heap, each of which the monitor has seen before the next. */
  private static void fill(HeapMonitor monitor, int percent, Consumer<byte[]> keep)
      throws Exception {
    for (int step = 0; step < percent / 5 + 3; step++) {
      // The portable engine protects the soft references that it has found before a collection.
      // It cannot know of one that is made in between, so there each step is held until it is seen.
      List<byte[]> fresh = new ArrayList<>();
      for (long i = 0;
          step < percent / 5 && i < Runtime.getRuntime().maxMemory() / 20 / BLOCK;
          i++) {
        byte[] block = new byte[BLOCK - 16];
        keep.accept(block);
        if (IS_PORTABLE_SHENANDOAH) {
          fresh.add(block);
        }
      }
      awaitSnapshot(monitor);
      if (!fresh.isEmpty()) {
        awaitSnapshot(monitor);
        fresh.clear();
      }
    }
  }
}
