package bench;

import static bench.BesideDumps.TICKER;

import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.Leaks;
import java.lang.ref.WeakReference;
import java.util.Locale;

/** The pause of a graph, and the time until its answers are in hand. */
final class GraphPauses implements BesideDumps.Rows {
  static Object leaked = new Object();

  private final Samples first = new Samples();
  private final Samples pause = new Samples();
  private final Samples reported = new Samples();
  private final Samples suspects = new Samples();
  private final Samples explain = new Samples();
  private final Samples memory = new Samples();
  private long objects;

  /** A JVM's first graph has a row of its own, as nothing has told it how large it will be. */
  GraphPauses() throws Exception {
    HeapStats.capabilities();
    first.add(TICKER.stallDuring(this::countObjects));
  }

  private Object countObjects() {
    try (HeapGraph graph = HeapStats.graph()) {
      objects = graph.totalInstances();
      return objects;
    }
  }

  private Object findSuspects() {
    try (HeapGraph graph = HeapStats.graph()) {
      reported.add(graph.pause().toNanos() / 1e6);
      return graph.suspects();
    }
  }

  @Override
  public void measure() throws Exception {
    double resident = Resident.resetPeak();
    pause.add(TICKER.stallDuring(() -> suspects.time(this::findSuspects)));
    memory.add(Resident.peak() - resident);
    explain.time(() -> Leaks.explain(new WeakReference<>(leaked)).get());
  }

  @Override
  public void print(Samples dumpPause, Samples dump) {
    System.out.printf(
        "the first graph() | %s | %s | %s shorter | |%n", dumpPause, first, dumpPause.over(first));
    System.out.printf(
        Locale.ROOT,
        "graph() | %s | %s | %s shorter | %.0f | %.0f, %.0f bytes an object%n",
        dumpPause,
        pause,
        dumpPause.over(pause),
        reported.median(),
        memory.median(),
        memory.median() * (1 << 20) / objects);
    System.out.printf(
        "suspects() | %s | %s | %s as long | |%n", dump, suspects, suspects.over(dump));
    System.out.printf("explain | %s | %s | %s as long | |%n", dump, explain, explain.over(dump));
  }
}
