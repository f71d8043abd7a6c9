package bench;

import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Locale;
import java.util.concurrent.Callable;
import scenarios.oracle.Histogram;

/** Builds one heap, and alternates each kind of snapshot with {@code GC.class_histogram}. */
public final class Pauses {
  private static final int RUNS = 7;
  private static final Ticker TICKER = new Ticker();

  static Object heap;

  private Pauses() {}

  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    if (args.length > 1) {
      System.out.println(
          Hooked.compare(
              TICKER,
              "concurrent cycle",
              SnapshotOptions.marked(),
              () -> Histogram.command("gcRun")));
      return;
    }
    HeapSnapshot first = HeapStats.snapshot();
    System.out.printf(
        Locale.ROOT,
        "floor for %,d objects | | %s | | |%n",
        first.totalInstances(),
        Floor.ofReading(first.totalBytes()));
    if (first.engine() != Engine.GC_HOOK) {
      compare(SnapshotOptions.live());
      compare(SnapshotOptions.all(), "-all");
      compare(SnapshotOptions.live().withReferences());
    }
    if (HeapStats.capabilities().has(Feature.GC_HOOK_ENGINE)) {
      compareHooked(first.jvm().collector());
    }
  }

  private static void compareHooked(String collector) throws Exception {
    SnapshotOptions marked = SnapshotOptions.marked();
    Callable<?> collect = () -> Histogram.command("gcRun");
    if (!collector.matches("Parallel|Serial")) {
      compare(marked);
    }
    String cycle = collector.matches("ZGC|Shenandoah") ? "concurrent cycle" : "full collection";
    System.out.println(Hooked.compare(TICKER, cycle, marked, collect));
    System.out.println(
        Hooked.compare(TICKER, cycle + " with references", marked.withReferences(), collect));
  }

  private static void compare(SnapshotOptions options, String... peerOptions) throws Exception {
    Samples peer = new Samples();
    Samples ours = new Samples();
    Samples reported = new Samples();
    Samples memory = new Samples();
    Histogram.command("gcClassHistogram", peerOptions);
    HeapStats.snapshot(options);
    for (int run = 0; run < RUNS; run++) {
      peer.add(TICKER.stallDuring(() -> Histogram.command("gcClassHistogram", peerOptions)));
      double resident = Resident.resetPeak();
      ours.add(
          TICKER.stallDuring(
              () -> {
                reported.add(HeapStats.snapshot(options).pause().toNanos() / 1e6);
                return null;
              }));
      memory.add(Resident.peak() - resident);
    }
    System.out.printf(
        Locale.ROOT,
        "%s | %s | %s | %s shorter | %.0f | %.1f%n",
        options,
        peer,
        ours,
        peer.over(ours),
        reported.median(),
        memory.median());
  }
}
