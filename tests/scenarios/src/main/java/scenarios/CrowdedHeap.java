package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.Recording;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.live.Readings;
import io.heapstats.web.DiagnosticsServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.net.HttpURLConnection;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import scenarios.fixture.PluginLoader;

/** A steady application with very many classes, at 92 % of its heap. Any error ends the JVM. */
public final class CrowdedHeap {
  private static final int CLASSES = 30_000;
  private static final int SNAPSHOTS = 16;
  private static final List<Object> HELD = new ArrayList<>(200_000);

  static volatile Object sink;

  private CrowdedHeap() {}

  public static void main(String[] args) throws Exception {
    PluginLoader loader = new PluginLoader();
    for (int i = 0; i < CLASSES; i++) {
      HELD.add(PluginLoader.instantiate(loader.define("shop.generated.Type" + i)));
    }
    DiagnosticsServer server = DiagnosticsServer.start(0);
    // Reflection has left a soft reference in each class, and what those hold must not count.
    System.gc();
    Thread.sleep(10);
    System.gc();
    long live = HeapStats.snapshot().totalBytes();
    equal("with room, a whole snapshot", status(server, "snapshot"), 200);
    long max = fillable();
    for (; live < max * 92 / 100; live += 1024) {
      HELD.add(new byte[1024 - 16]);
    }
    HeapMonitor monitor =
        HeapMonitor.builder()
            .recordTo(Paths.get("recording"))
            .pauseBudget(100)
            .interval(Duration.ofMillis(100))
            .start();
    serve(server);
    int whole = status(server, "snapshot");
    check("the page refuses what would fill the heap", () -> equal("status", whole, 503));
    check(
        "the heap's threshold is seen",
        () -> equal(monitor.alerts(), monitor.alerts().get(0).kind(), Alert.Kind.HEAP_THRESHOLD));
    check(
        "nothing grows",
        () -> {
          equal("growing", monitor.growing(), Collections.emptyList());
          holds(
              monitor.alerts().stream().noneMatch(it -> it.kind() == Alert.Kind.GROWTH),
              monitor.alerts());
        });
    server.close();
    monitor.close();
    HELD.subList(CLASSES, HELD.size()).clear();
    check(
        "the recording has every class",
        () -> {
          List<HeapSnapshot> recorded = Recording.read(Paths.get("recording")).snapshots();
          HeapSnapshot last = recorded.get(recorded.size() - 1);
          holds(last.totalBytes() > max * 0.91 && last.classes().size() > CLASSES, last);
          equal("the history's last", monitor.history().get(monitor.history().size() - 1), last);
        });
  }

  /** Serial counts a survivor space into the maximum heap, though no allocation can go there. */
  private static long fillable() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP && !pool.getName().contains("Survivor"))
        .mapToLong(pool -> Math.max(0, pool.getUsage().getMax()))
        .sum();
  }

  /** Makes garbage and polls the page and the metrics, until there have been enough snapshots. */
  private static void serve(DiagnosticsServer server) throws Exception {
    long seen = 0;
    for (int left = SNAPSHOTS; left > 0; ) {
      for (int i = 0; i < 5000; i++) {
        sink = new byte[200];
      }
      for (String route : Arrays.asList("status", "history", "growth", "alerts")) {
        equal(route, status(server, route), 200);
      }
      sink = new Readings().getTopClassBytes();
      Thread.sleep(50);
      long latest = Native.latestMillis();
      left -= latest > seen ? 1 : 0;
      seen = latest;
    }
  }

  static int status(DiagnosticsServer server, String route) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) server.uri().resolve("api/" + route).toURL().openConnection();
    try {
      return connection.getResponseCode();
    } finally {
      connection.disconnect();
    }
  }
}
