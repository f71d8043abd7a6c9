package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import com.sun.management.ThreadMXBean;
import io.heapstats.ClassTracker;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.web.DiagnosticsServer;
import java.lang.management.ManagementFactory;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.PluginLoader;

/** The heap is full for a while, and the application survives. */
public final class Recovery {
  private static final long FULL_MILLIS = 2500;
  private static final int COLLECTIONS = 3;

  static Object[] head;

  private Recovery() {}

  public static void main(String[] args) throws Exception {
    HeapMonitor monitor =
        HeapMonitor.builder().recordTo(Paths.get("recording")).pauseBudget(100).start();
    DiagnosticsServer server = DiagnosticsServer.start(0);
    AtomicInteger given = new AtomicInteger();
    HeapStats.onCollection(snapshot -> given.incrementAndGet());
    AtomicInteger unloaded = new AtomicInteger();
    ClassTracker.onUnload(type -> unloaded.incrementAndGet());
    await(() -> monitor.figures().size() > 1);

    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long id =
        Thread.getAllStackTraces().keySet().stream()
            .filter(it -> it.getName().equals("heapstats-monitor"))
            .findAny()
            .get()
            .getId();
    threads.getThreadAllocatedBytes(id);
    Thread.sleep(1);
    try {
      while (true) {
        Object[] next = new Object[20];
        next[0] = head;
        head = next;
      }
    } catch (OutOfMemoryError full) {
      Thread.sleep(FULL_MILLIS);
    }
    // It stays nearly full, but this thread gets room for its questions.
    for (int i = 0; i < 12_000; i++) {
      head = (Object[]) head[0];
    }
    System.gc();
    await(() -> monitor.limitations().toString().contains("nearly full"));
    long before = threads.getThreadAllocatedBytes(id);
    Thread.sleep(FULL_MILLIS);
    long allocated = threads.getThreadAllocatedBytes(id) - before;
    List<String> limitations = monitor.limitations();
    head = null;
    System.gc();
    Instant released = Instant.now();

    check("the monitor allocates nothing on a full heap", () -> equal("bytes", allocated, 0));
    check(
        "it says that it is not looking",
        () -> says(limitations.toString(), "not looking", "nearly full"));
    await(() -> !monitor.limitations().toString().contains("not looking"));
    check(
        "the listener and the monitor get each collection again",
        () -> {
          for (int i = 0; i < COLLECTIONS; i++) {
            int earlier = given.get();
            Instant start = Instant.now();
            System.gc();
            await(() -> given.get() > earlier);
            await(() -> SoftCache.last(monitor).takenAt().isAfter(start));
          }
        });
    check(
        "the listener for unloads goes on",
        () -> {
          int earlier = unloaded.get();
          new PluginLoader().define("shop.Plugin");
          await(
              () -> {
                System.gc();
                return unloaded.get() > earlier;
              });
        });
    check(
        "no alert speaks of what has been released",
        () ->
            holds(
                monitor.alerts().stream().noneMatch(it -> it.time().isAfter(released)),
                monitor.alerts()));
    check("the page answers", () -> equal("status", CrowdedHeap.status(server, "status"), 200));
    server.close();
  }
}
