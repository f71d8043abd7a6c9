package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.Churn;

/**
 * Snapshots of dead objects in each phase of concurrent cycles, one of which has unloaded their
 * classes and not yet freed them. The argument is the engine.
 */
public final class DeadObjects {
  private static final int CYCLES = 100;

  private DeadObjects() {}

  public static void main(String[] args) throws Exception {
    Engine engine = Engine.valueOf(args[0]);
    AtomicInteger cycles = new AtomicInteger();
    Churn.start();
    daemon(
        () -> {
          while (true) {
            System.gc();
            cycles.incrementAndGet();
          }
        });
    check(
        "each snapshot succeeds",
        () -> {
          while (cycles.get() < CYCLES) {
            HeapSnapshot snapshot = HeapStats.snapshot(SnapshotOptions.all().withEngine(engine));
            equal("engine", snapshot.engine(), engine);
            Churn.verifyNames(snapshot);
          }
        });
  }
}
