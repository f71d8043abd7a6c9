package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Engine;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import scenarios.fixture.Churn;

/** Graphs whose objects die between the walk that tags them and the one that takes the tags off. */
public final class DyingGraphs {
  private static final int GRAPHS = 15;

  private DyingGraphs() {}

  public static void main(String[] args) throws Exception {
    Churn.startWithoutClasses();
    check(
        "each graph is whole",
        () -> {
          for (int i = 0; i < GRAPHS; i++) {
            try (HeapGraph graph = HeapStats.graph()) {
              equal("engine", graph.engine(), Engine.PORTABLE);
              holds(graph.totalInstances() > 1000, graph);
            }
          }
        });
  }
}
