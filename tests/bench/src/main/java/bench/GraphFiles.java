package bench;

import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;

/**
 * Builds one heap, and compares saving its graph with keeping that in memory. Then it compares the
 * way from its dump to the suspects with that of the program in {@code -Ppeer}, if there is one.
 */
public final class GraphFiles {
  private static final int RUNS = 5;
  private static final Ticker TICKER = new Ticker();

  static Object heap;

  private GraphFiles() {}

  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    Path folder = Files.createTempDirectory("bench");
    Path saved = folder.resolve("heap.heapgraph");
    Path dump = folder.resolve("heap.hprof");
    Samples inMemory = new Samples();
    Samples toFile = new Samples();
    Samples reported = new Samples();
    Samples memory = new Samples();
    HeapStats.saveGraph(saved);
    for (int run = 0; run < RUNS; run++) {
      inMemory.add(TICKER.stallDuring(GraphFiles::takeGraph));
      double resident = Resident.resetPeak();
      toFile.add(TICKER.stallDuring(() -> save(saved, reported)));
      memory.add(Resident.peak() - resident);
    }
    System.out.printf(
        Locale.ROOT,
        "saveGraph(), beside graph() | %s | %s | %s as long | %.0f | %.0f%n",
        inMemory,
        toFile,
        toFile.over(inMemory),
        reported.median(),
        memory.median());
    BesideDumps.dump(dump);
    System.out.printf(
        Locale.ROOT,
        "the file, in MB | %,d | %,d | %.1f× smaller | |%n",
        Files.size(dump) >> 20,
        Files.size(saved) >> 20,
        (double) Files.size(dump) / Files.size(saved));
    compareReaders(dump.toString(), args[1], args[2]);
    Arrays.stream(folder.toFile().listFiles()).forEach(File::delete);
    Files.delete(folder);
  }

  private static Object takeGraph() {
    try (HeapGraph graph = HeapStats.graph()) {
      return graph.pause();
    }
  }

  private static Object save(Path file, Samples reported) throws Exception {
    reported.add(HeapStats.saveGraph(file).toNanos() / 1e6);
    return file;
  }

  /** Each is timed as a whole process. */
  private static void compareReaders(String dump, String cli, String peer) throws Exception {
    String java = System.getProperty("java.home") + "/bin/java";
    Samples theirs = new Samples();
    Samples ours = new Samples();
    for (int run = 0; run < RUNS; run++) {
      if (!peer.isEmpty()) {
        theirs.time(() -> Bench.run(Arrays.asList(peer, dump)));
      }
      ours.time(() -> Bench.run(Arrays.asList(java, "-jar", cli, "leaks", dump)));
    }
    System.out.printf(
        "dump to suspects | %s | %s | %s | |%n",
        peer.isEmpty() ? "" : theirs, ours, peer.isEmpty() ? "" : theirs.over(ours) + " faster");
  }
}
