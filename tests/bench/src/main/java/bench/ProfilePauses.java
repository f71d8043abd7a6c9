package bench;

import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Locale;

/** Builds one heap, and alternates profiles with live snapshots and heap dumps. */
public final class ProfilePauses {
  private static final int RUNS = 7;
  private static final int CONCURRENT_RUNS = 5;

  /** The dump of a larger heap would take minutes, and much of the disk. */
  private static final long MOST_DUMPED_BYTES = 4L << 30;

  private static final Ticker TICKER = new Ticker();

  static Object heap;

  private ProfilePauses() {}

  public static void main(String[] args) throws Exception {
    heap = Heaps.build(args[0]);
    long bytes = HeapStats.profile().totalBytes();
    boolean livePauses = HeapStats.snapshot().engine() == Engine.DIRECT;
    Samples live = new Samples();
    Samples pause = new Samples();
    Samples reported = new Samples();
    Samples memory = new Samples();
    for (int run = 0; run < RUNS; run++) {
      live.add(TICKER.stallDuring(HeapStats::snapshot));
      double resident = Resident.resetPeak();
      pause.add(
          TICKER.stallDuring(
              () -> {
                reported.add(HeapStats.profile().pause().toNanos() / 1e6);
                return null;
              }));
      memory.add(Resident.peak() - resident);
    }
    String own = String.format(Locale.ROOT, "%.0f | %.1f", reported.median(), memory.median());
    if (livePauses) {
      System.out.printf(
          "profile() beside LIVE | %s | %s | %s as long | %s%n",
          live, pause, pause.over(live), own);
    }
    Samples dump = bytes <= MOST_DUMPED_BYTES ? GraphPauses.dumpPauses(TICKER) : null;
    if (dump != null) {
      System.out.printf(
          "profile() | %s | %s | %s shorter | %s%n", dump, pause, dump.over(pause), own);
    }
    if (HeapStats.capabilities().has(Feature.CONCURRENT_PROFILE)) {
      besideCycle(dump == null ? pause : dump, dump == null ? "profile()" : "a dump");
    }
  }

  /** Its stall is the longest of the cycle's own pauses and the library's. */
  private static void besideCycle(Samples peer, String peerName) throws Exception {
    Samples stall = new Samples();
    Samples reported = new Samples();
    Samples memory = new Samples();
    Samples whole = new Samples();
    for (int run = 0; run < CONCURRENT_RUNS; run++) {
      double resident = Resident.resetPeak();
      long start = System.nanoTime();
      stall.add(
          TICKER.stallDuring(
              () -> {
                reported.add(HeapStats.profile(SnapshotOptions.marked()).pause().toNanos() / 1e6);
                whole.add((System.nanoTime() - start) / 1e6);
                return null;
              }));
      memory.add(Resident.peak() - resident);
    }
    System.out.printf(
        Locale.ROOT,
        "profile(marked()) in %.0f ms, beside %s | %s | %s | %s shorter | %.0f | %.1f%n",
        whole.median(),
        peerName,
        peer,
        stall,
        peer.over(stall),
        reported.median(),
        memory.median());
  }
}
