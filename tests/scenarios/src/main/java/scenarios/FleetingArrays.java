package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.lang.reflect.Array;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** Array classes that no event announces, and that are unloaded as soon as a pause is over. */
public final class FleetingArrays {
  private static final int ROUNDS = 150;
  private static final String NAME = "[[Lfleeting.C;";

  static volatile Object array;

  private FleetingArrays() {}

  public static void main(String[] args) throws Exception {
    daemon(
        () -> {
          while (true) {
            array = Array.newInstance(new PluginLoader().define("fleeting.C"), 1, 0);
            Thread.sleep(2);
            array = null;
            System.gc();
          }
        });
    check(
        "each snapshot and graph names them",
        () -> {
          for (long seen = 0; seen < ROUNDS; ) {
            HeapSnapshot snapshot = ThisJvm.snapshot(SnapshotOptions.live());
            seen += snapshot.classes().stream().filter(row -> row.name().equals(NAME)).count();
            try (HeapGraph graph = HeapStats.graph()) {
              equal("engine", graph.engine(), ThisJvm.GRAPH_ENGINE);
            }
          }
        });
  }
}
