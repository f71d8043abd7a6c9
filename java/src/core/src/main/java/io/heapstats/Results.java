package io.heapstats;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.GrowingClass;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.SnapshotContent;

/**
 * Lets the library's other jars turn what its internal packages give them into public results. It
 * is not part of the API, as applications cannot use those packages.
 */
public final class Results {
  private Results() {}

  public static HeapSnapshot of(SnapshotContent content) {
    return new HeapSnapshot(content);
  }

  public static ClassInfo of(HeapClass type) {
    return new ClassInfo(type);
  }

  public static HeapGraph of(Graph graph) {
    return new HeapGraph(graph);
  }

  public static Growth of(GrowingClass growth) {
    return new Growth(growth);
  }

  public static Alert of(RaisedAlert alert) {
    return new Alert(alert);
  }

  public static HeapStatsException of(Failure failure) {
    return HeapStatsException.of(failure);
  }
}
