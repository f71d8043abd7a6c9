package io.heapstats;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.trace.Trace;
import java.util.List;

/**
 * Lets the library's other jars turn what its internal packages give them into public results. It
 * is not part of the API, as applications cannot use those packages.
 */
public final class Results {
  private Results() {}

  public static HeapSnapshot of(SnapshotContent content) {
    return new HeapSnapshot(content);
  }

  public static HeapProfile of(ProfileContent content) {
    return new HeapProfile(content);
  }

  public static ProfileContent contentOf(HeapProfile profile) {
    return profile.content;
  }

  public static List<Long> snapshotMillisOf(Recording recording) {
    return recording.snapshotMillis();
  }

  /** See {@link Pile} for {@code since}. */
  public static Holding of(Pile pile, int since) {
    return new Holding(pile, since);
  }

  public static ClassInfo of(HeapClass type) {
    return new ClassInfo(type);
  }

  public static HeapGraph of(Graph graph) {
    return new HeapGraph(graph);
  }

  public static Explorer explorerOf(HeapGraph graph) {
    return graph.explorer;
  }

  public static LeakTrace of(Trace trace) {
    return new LeakTrace(trace);
  }

  public static Growth of(Growing growth) {
    return new Growth(growth);
  }

  /** {@code message} has {@code incident} set. */
  public static Incident incidentIn(byte[] message) {
    return new Incident(message);
  }

  public static Alert of(RaisedAlert alert) {
    return new Alert(alert);
  }

  public static HeapStatsException of(Failure failure) {
    return HeapStatsException.of(failure);
  }
}
