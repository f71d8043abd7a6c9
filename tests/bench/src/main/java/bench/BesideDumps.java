package bench;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds one heap, and alternates heap dumps with graphs, with profiles, or with both. */
public final class BesideDumps {
  static final Ticker TICKER = new Ticker();

  private static final int RUNS = 5;

  static Object heap;

  private BesideDumps() {}

  /** Some measurements that have the heap dump as their peer. */
  interface Rows {
    void measure() throws Exception;

    /** Takes the dumps' pauses and their whole times. Both are empty if there were no dumps. */
    void print(Samples dumpPause, Samples dump);
  }

  /** Takes the heap and the kinds. */
  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    List<Rows> all = new ArrayList<>();
    if (args[1].contains("graphs")) {
      all.add(new GraphPauses());
    }
    if (args[1].contains("profiles")) {
      all.add(new ProfilePauses());
    }
    Path file = Files.createTempDirectory("bench").resolve("heap.hprof");
    Samples dumpPause = new Samples();
    Samples dump = new Samples();
    for (int run = 0; run < RUNS; run++) {
      // A dump of that heap would take minutes, and much of the disk.
      if (!args[0].equals("large")) {
        dumpPause.add(TICKER.stallDuring(() -> dump.time(() -> dump(file))));
        Files.delete(file);
      }
      for (Rows rows : all) {
        rows.measure();
      }
    }
    Files.delete(file.getParent());
    all.forEach(rows -> rows.print(dumpPause, dump));
  }

  /** What {@code GC.heap_dump} runs. */
  static Object dump(Path file) throws IOException {
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpHeap(file.toString(), true);
    return file;
  }
}
