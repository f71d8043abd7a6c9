package bench;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.Leaks;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.Callable;

/** Builds one heap, and alternates graphs with heap dumps. */
public final class GraphPauses {
  private static final int RUNS = 5;
  private static final Ticker TICKER = new Ticker();

  static Object heap;
  static Object leaked = new Object();

  private GraphPauses() {}

  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    WeakReference<Object> subject = new WeakReference<>(leaked);
    Path folder = Files.createTempDirectory("bench");
    Path file = folder.resolve("heap.hprof");
    Samples dumpPause = new Samples();
    Samples dump = new Samples();
    Samples pause = new Samples();
    Samples reported = new Samples();
    Samples suspects = new Samples();
    Samples explain = new Samples();
    Samples memory = new Samples();
    HeapGraph warm = HeapStats.graph();
    warm.close();
    for (int run = 0; run < RUNS; run++) {
      dumpPause.add(TICKER.stallDuring(() -> timed(dump, () -> dump(file))));
      Files.delete(file);
      double resident = Resident.resetPeak();
      pause.add(TICKER.stallDuring(() -> timed(suspects, () -> suspects(reported))));
      memory.add(Resident.peak() - resident);
      timed(explain, () -> Leaks.explain(subject).get());
    }
    Files.delete(folder);
    System.out.printf(
        Locale.ROOT,
        "graph() | %s | %s | %s shorter | %.0f | %.0f, %.0f bytes an object%n",
        dumpPause,
        pause,
        dumpPause.over(pause),
        reported.median(),
        memory.median(),
        memory.median() * (1 << 20) / warm.totalInstances());
    System.out.printf(
        "suspects() | %s | %s | %s as long | |%n", dump, suspects, suspects.over(dump));
    System.out.printf("explain | %s | %s | %s as long | |%n", dump, explain, explain.over(dump));
  }

  /** The stalls of several heap dumps in a row. */
  static Samples dumpPauses(Ticker ticker) throws Exception {
    Path file = Files.createTempDirectory("bench").resolve("heap.hprof");
    Samples stalls = new Samples();
    for (int run = 0; run < RUNS; run++) {
      stalls.add(ticker.stallDuring(() -> dump(file)));
      Files.delete(file);
    }
    Files.delete(file.getParent());
    return stalls;
  }

  private static Object timed(Samples millis, Callable<?> work) throws Exception {
    long start = System.nanoTime();
    Object result = work.call();
    millis.add((System.nanoTime() - start) / 1e6);
    return result;
  }

  /** What {@code GC.heap_dump} runs. */
  static Object dump(Path file) throws IOException {
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpHeap(file.toString(), true);
    return file;
  }

  private static Object suspects(Samples reported) {
    try (HeapGraph graph = HeapStats.graph()) {
      reported.add(graph.pause().toNanos() / 1e6);
      return graph.suspects();
    }
  }
}
