package bench;

import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import scenarios.oracle.Histogram;

/** Builds one heap, and alternates each kind of snapshot with {@code GC.class_histogram}. */
public final class Pauses {
  private static final int RUNS = 5;
  private static final Ticker TICKER = new Ticker();

  static Object heap;

  private Pauses() {}

  /** Takes the heap, and either {@code concurrent} or some of {@code walks} and {@code hooks}. */
  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    SnapshotOptions marked = SnapshotOptions.marked();
    boolean wantsWalks = args[1].contains("walks");
    if (args[1].equals("concurrent")) {
      Hooked.compare(TICKER, "concurrent cycle", marked);
      return;
    }
    HeapSnapshot first = HeapStats.snapshot();
    System.out.printf(
        Locale.ROOT,
        "floor for %,d objects | | %s | | |%n",
        first.totalInstances(),
        Floor.ofReading(first.totalBytes()));
    boolean isHooked =
        args[1].contains("hooks") && HeapStats.capabilities().has(Feature.GC_HOOK_ENGINE);
    List<SnapshotOptions> live = new ArrayList<>();
    if (wantsWalks && first.engine() != Engine.GC_HOOK) {
      compare(Arrays.asList(SnapshotOptions.all()), "-all");
      live.addAll(Arrays.asList(SnapshotOptions.live(), SnapshotOptions.live().withReferences()));
    }
    if (isHooked && !first.jvm().collector().matches("Parallel|Serial")) {
      live.add(marked);
    }
    if (!live.isEmpty()) {
      compare(live);
    }
    if (isHooked) {
      String cycle = first.engine() == Engine.GC_HOOK ? "concurrent cycle" : "full collection";
      Hooked.compare(TICKER, cycle, marked, marked.withReferences());
    }
  }

  /** The peer, then each kind, and that several times over. */
  private static void compare(List<SnapshotOptions> kinds, String... peerOptions) throws Exception {
    Callable<?> histogram = () -> Histogram.command("gcClassHistogram", peerOptions);
    histogram.call();
    List<Row> rows = kinds.stream().map(Row::new).collect(Collectors.toList());
    Samples peer = new Samples();
    for (int run = 0; run < RUNS; run++) {
      peer.add(TICKER.stallDuring(histogram));
      for (Row row : rows) {
        row.measure();
      }
    }
    rows.forEach(row -> row.print(peer));
  }

  private static final class Row {
    private final SnapshotOptions options;
    private final Samples stall = new Samples();
    private final Samples reported = new Samples();
    private final Samples memory = new Samples();

    Row(SnapshotOptions options) {
      this.options = options;
      HeapStats.snapshot(options);
    }

    void measure() throws Exception {
      double resident = Resident.resetPeak();
      stall.add(
          TICKER.stallDuring(
              () -> {
                reported.add(HeapStats.snapshot(options).pause().toNanos() / 1e6);
                return null;
              }));
      memory.add(Resident.peak() - resident);
    }

    void print(Samples peer) {
      System.out.printf(
          Locale.ROOT,
          "%s | %s | %s | %s shorter | %.0f | %.1f%n",
          options,
          peer,
          stall,
          peer.over(stall),
          reported.median(),
          memory.median());
    }
  }
}
