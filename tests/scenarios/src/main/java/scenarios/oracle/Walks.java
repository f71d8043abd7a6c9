package scenarios.oracle;

import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Engine;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.LeakTrace;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeHistory;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.Digest;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.LinkedHashMap;
import java.util.Map;
import scenarios.Scenario;
import scenarios.fixture.ThisJvm;

/** Each kind of walk that follows references in a pause, apart from those of snapshots. */
public final class Walks {
  private Walks() {}

  /** By their names. Each must find all of {@code objects}, which a static field holds. */
  public static Map<String, Scenario.Action> thatFind(Object[] objects) {
    Map<String, Scenario.Action> walks = new LinkedHashMap<>();
    walks.put("a graph", () -> verify(HeapStats.graph(), objects));
    walks.put(
        "a graph file",
        () -> {
          Path file = Paths.get("walked.heapgraph");
          HeapStats.saveGraph(file);
          verify(HeapGraph.read(file), objects);
        });
    walks.put("a profile", () -> isAtLeast(HeapStats.profile().totalInstances(), objects));
    if (ThisJvm.GRAPH_ENGINE == Engine.DIRECT) {
      walks.put("a graph with keys", () -> verify(HeapStats.graphWithKeys(), objects));
      walks.put(
          "the monitor's count without soft references",
          () -> {
            byte[] digest = NativeHistory.stronglyHeld(Core.start().request(Wish.DEFAULT));
            isAtLeast(new Digest(digest).head.totalInstances(), objects);
          });
    }
    return walks;
  }

  private static void isAtLeast(long counted, Object[] objects) {
    holds(counted > objects.length, "it has counted only " + counted);
  }

  private static void verify(HeapGraph opened, Object[] objects) {
    try (HeapGraph graph = opened) {
      equal("engine", graph.engine(), ThisJvm.GRAPH_ENGINE);
      long traced =
          graph.pathsTo(objects[0].getClass().getName()).stream().mapToLong(LeakTrace::count).sum();
      equal("traced", traced, objects.length);
      equal("tree", graph.retainedTree().retainedBytes(), graph.totalBytes());
      holds(!graph.suspects().isEmpty(), "there is no suspect");
    }
  }
}
