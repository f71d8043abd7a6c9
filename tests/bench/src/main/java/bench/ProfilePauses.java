package bench;

import static bench.BesideDumps.TICKER;

import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapProfile;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Locale;
import java.util.function.Supplier;

/** The pauses of profiles, beside those of live snapshots too. */
final class ProfilePauses implements BesideDumps.Rows {
  private final boolean livePauses = HeapStats.snapshot().engine() == Engine.DIRECT;
  private final boolean hasConcurrent = HeapStats.capabilities().has(Feature.CONCURRENT_PROFILE);
  private final Samples live = new Samples();
  private final Row paused = new Row();

  /** Its stall is the longest of the cycle's own pauses and the library's. */
  private final Row concurrent = new Row();

  private static final class Row {
    final Samples stall = new Samples();
    final Samples reported = new Samples();
    final Samples memory = new Samples();
    final Samples whole = new Samples();

    void measure(Supplier<HeapProfile> profile) throws Exception {
      double resident = Resident.resetPeak();
      stall.add(TICKER.stallDuring(() -> whole.time(() -> take(profile))));
      memory.add(Resident.peak() - resident);
    }

    private Object take(Supplier<HeapProfile> profile) {
      reported.add(profile.get().pause().toNanos() / 1e6);
      return reported;
    }

    void print(String what, Samples peer, String ratio) {
      System.out.printf(
          Locale.ROOT,
          "%s | %s | %s | %s | %.0f | %.1f%n",
          what,
          peer,
          stall,
          ratio,
          reported.median(),
          memory.median());
    }
  }

  @Override
  public void measure() throws Exception {
    if (livePauses) {
      live.add(TICKER.stallDuring(HeapStats::snapshot));
    }
    paused.measure(HeapStats::profile);
    if (hasConcurrent) {
      concurrent.measure(() -> HeapStats.profile(SnapshotOptions.marked()));
    }
  }

  @Override
  public void print(Samples dumpPause, Samples dump) {
    if (livePauses) {
      paused.print("profile() beside LIVE", live, paused.stall.over(live) + " as long");
    }
    if (!dumpPause.isEmpty()) {
      paused.print("profile()", dumpPause, dumpPause.over(paused.stall) + " shorter");
    }
    if (hasConcurrent) {
      Samples peer = dumpPause.isEmpty() ? paused.stall : dumpPause;
      concurrent.print(
          String.format(
              Locale.ROOT,
              "profile(marked()) in %.0f ms, beside %s",
              concurrent.whole.median(),
              dumpPause.isEmpty() ? "profile()" : "a dump"),
          peer,
          peer.over(concurrent.stall) + " shorter");
    }
  }
}
