package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.failureOf;

import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.Leaks;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.web.internal.Hosted;
import io.heapstats.web.internal.Request;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** What the library keeps for itself is nobody's leak, and it leaves nothing behind. */
public final class BesideAMonitor {
  private static final List<Object> LEAKED = new ArrayList<>();

  static volatile Object sink;

  private BesideAMonitor() {}

  public static void main(String[] args) throws Exception {
    try (Hosted hosted =
        new Hosted(
            Collections.singletonMap("heapstats.log.file", "own.log")::get,
            failure -> holds(false, failure))) {
      check(
          "a host's settings hold, and stay out of the system properties",
          () -> {
            holds(Files.exists(Paths.get("own.log")), "there is no log");
            equal("property", System.getProperty("heapstats.log.file"), null);
          });
      check(
          "the monitor is no suspect on a heap that has little else",
          () -> {
            try (HeapGraph graph = HeapStats.graph()) {
              holds(!graph.suspects().toString().contains("field io.heapstats"), graph.suspects());
            }
          });
      check(
          "a clean action passes",
          () -> {
            for (int i = 0; i < 3; i++) {
              Leaks.assertNoGrowth(
                  () ->
                      sink =
                          hosted.routes.answer(
                                  new Request("GET", "api/history", null, name -> null))
                              .status);
            }
          });
      check(
          "snapshots that the application piles up are its leak",
          () -> {
            Runnable pile = () -> LEAKED.add(HeapStats.latest().get());
            String failure = failureOf(() -> Leaks.assertNoGrowth(pile));
            holds(failure.contains("BesideAMonitor.LEAKED"), failure);
            LEAKED.clear();
          });
    }
    check("a graph that is dropped unclosed is freed", BesideAMonitor::dropAGraph);
  }

  private static void dropAGraph() throws Exception {
    int objects = 3_000_000;
    while (LEAKED.size() < objects) {
      LEAKED.add(new Object());
    }
    System.gc();
    sink = HeapStats.graph();
    long withGraph = NativeMonitor.systemMemory().resident();
    sink = null;
    System.gc();
    // The graph takes at least ten bytes for each object.
    await(() -> NativeMonitor.systemMemory().resident() < withGraph - 10L * objects);
  }
}
