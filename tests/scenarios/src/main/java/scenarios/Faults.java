package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.failureOf;

import io.heapstats.Capabilities;
import io.heapstats.ClassTracker;
import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import io.heapstats.SnapshotOptions;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;

/** A JVM whose settings break something. The arguments are the kind of outcome and its message. */
public final class Faults {
  private static final SnapshotOptions LIVE = SnapshotOptions.live();
  private static final Faults[] HELD = new Faults[1_000_000];

  private Faults() {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(HELD, i -> new Faults());
    String message = args[1];
    switch (args[0]) {
      case "falls back":
        check("snapshots fall back and say why", () -> fallsBack(message));
        break;
      case "walk fails":
        check("the walk throws and the JVM goes on", () -> walkFails(message));
        break;
      case "no graph":
        check("the graph is refused and the JVM goes on", () -> noGraph(message));
        break;
      default:
        check("each call gives the same clear exception", () -> nothingWorks(message));
    }
  }

  private static void fallsBack(String message) throws Exception {
    equal("engine", HeapStats.snapshot().engine(), Engine.PORTABLE);
    equal("instances", HeapStats.snapshot().instancesOf(Faults.class), HELD.length);
    Capabilities capabilities = HeapStats.capabilities();
    holds(capabilities.has(Feature.SNAPSHOTS), capabilities);
    holds(capabilities.whyNot(Feature.DIRECT_ENGINE).orElse("").contains(message), capabilities);
    fails(HeapStatsException.class, message, () -> HeapStats.snapshot(SnapshotOptions.marked()));
    fails(HeapStatsException.class, message, () -> HeapStats.onCollection(snapshot -> {}));
    try (HeapGraph graph = HeapStats.graph()) {
      equal("graph's engine", graph.engine(), Engine.PORTABLE);
    }
    if (System.getProperty("heapstats.log.file") != null) {
      String log = new String(Files.readAllBytes(Paths.get("log")), UTF_8);
      holds(log.contains(message), log);
      fails(
          HeapStatsException.class,
          message,
          () -> HeapStats.snapshot(LIVE.withEngine(Engine.DIRECT)));
    }
  }

  private static void walkFails(String message) {
    fails(HeapStatsException.class, message, HeapStats::snapshot);
    fails(HeapStatsException.class, message, () -> HeapStats.snapshot(LIVE.withReferences()));
    System.gc();
    holds(ClassTracker.loaded().size() > 100, "the class table works");
  }

  private static void noGraph(String message) throws Exception {
    Object[] more = new Object[1_100_000];
    Arrays.setAll(more, i -> new Object());
    fails(HeapStatsException.class, message, HeapStats::graph);
    equal("instances", HeapStats.snapshot().instancesOf(Faults.class), HELD.length);
    LeakOptions atOnce = LeakOptions.defaults().within(Duration.ZERO);
    String leak = failureOf(() -> Leaks.assertCollected(new WeakReference<>(HELD), atOnce));
    holds(leak.contains("still alive") && leak.contains(message), leak + more.length);
    Leaks.assertCollected(new WeakReference<>(new Object()));
  }

  private static void nothingWorks(String message) {
    for (int i = 0; i < 2; i++) {
      fails(HeapStatsException.class, message, HeapStats::snapshot);
      fails(HeapStatsException.class, message, ClassTracker::unloaded);
    }
    for (Feature feature : Feature.values()) {
      holds(HeapStats.capabilities().whyNot(feature).orElse("").contains(message), feature);
    }
  }
}
