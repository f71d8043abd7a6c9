package io.heapstats.internal.watch;

import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.Holders;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds out who holds the classes that keep growing, as far as the budget allows, and remembers it.
 */
final class HolderSearch {
  /** Each class takes one search of the graph. */
  private static final int LARGEST_GAINS = 5;

  private static final int OF_THE_APPLICATION = 2;

  private final MonitorPauses pauses;

  /** By the ids of the classes. */
  private final Map<Long, Holders> found = new HashMap<>();

  HolderSearch(MonitorPauses pauses) {
    this.pauses = pauses;
  }

  Holders of(HeapClass type) {
    return found.getOrDefault(type.id, Holders.UNKNOWN);
  }

  void forgetUnless(Predicate<Long> isWanted) {
    found.keySet().removeIf(isWanted.negate());
  }

  /**
   * Looks for the holders of the largest gains, and of the application's own classes. False if it
   * could not.
   */
  boolean look(Rises rises, Need need) {
    Map<HeapClass, Rise> chosen = new LinkedHashMap<>();
    Set<HeapClass> all = rises.classes.keySet();
    Stream.concat(
            all.stream().limit(LARGEST_GAINS),
            all.stream().filter(HeapClass::isApplications).limit(OF_THE_APPLICATION))
        .forEach(type -> chosen.put(type, rises.classes.get(type)));
    if (chosen.isEmpty()) {
      return false;
    }
    Graph graph = pauses.graph(need);
    if (graph != null && graph.totalBytes() < rises.liveBytes / 2) {
      // Most of the heap has been released since the snapshot, so a trace would blame what is left.
      return false;
    }
    return (graph != null && trace(graph, chosen))
        || followReferences(chosen.keySet(), rises, need);
  }

  private boolean trace(Graph graph, Map<HeapClass, Rise> chosen) {
    try {
      chosen.forEach(
          (type, rise) ->
              found.put(
                  type.id,
                  Holders.among(
                      graph.paths(Subjects.instancesOf(type.id)), rise.gained, of(type))));
      return true;
    } catch (Failure noMemory) {
      NativeMonitor.log(false, "The monitor goes without traces. " + noMemory.getMessage());
      return false;
    }
  }

  /** With no graph, a snapshot can still tell which classes refer to which. */
  private boolean followReferences(Set<HeapClass> chosen, Rises rises, Need need) {
    SnapshotContent snapshot = pauses.wholeSnapshot(true, need);
    if (snapshot == null) {
      return false;
    }
    List<ReferenceCount> references = snapshot.references();
    for (HeapClass type : chosen) {
      // A trace from an earlier graph says more, so it stays.
      if (of(type).traces.isEmpty()) {
        found.put(type.id, Holders.byClass(type, references, rises.byClass.keySet()));
      }
    }
    return true;
  }
}
