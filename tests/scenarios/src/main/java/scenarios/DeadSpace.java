package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Arrays;
import java.util.Random;

/**
 * Full collections that leave dense parts of the heap where they are, dead objects included. Where
 * such a part ends inside a dead array, Parallel writes an object of its own into that.
 */
public final class DeadSpace {
  private static final int ROUNDS = 12;
  private static final int MEGABYTE = 1 << 20;
  private static final Object[] KEPT = new Object[4];
  private static final Object[] CRUMBS = new Object[500_000];

  private DeadSpace() {}

  static final class Crumb {
    long first;
    long second;
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    // The first use makes objects that stay.
    leaveDeadSpace(random);
    HeapStats.snapshot();
    check(
        "the collector's own object is neither stumbled over nor counted",
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            HeapSnapshot marked = leaveDeadSpace(random);
            HeapSnapshot live = HeapStats.snapshot();
            equal("engines", marked.engine() + " " + live.engine(), "GC_HOOK " + Engine.DIRECT);
            equal("objects", marked.instancesOf(Object.class), live.instancesOf(Object.class));
          }
        });
    check("dead objects that stay among live ones are not counted", DeadSpace::dropCrumbs);
  }

  private static void dropCrumbs() {
    Arrays.setAll(CRUMBS, i -> new Crumb());
    System.gc();
    for (int i = 0; i < CRUMBS.length; i += 100) {
      CRUMBS[i] = null;
    }
    HeapSnapshot marked = HeapStats.snapshot(SnapshotOptions.marked());
    HeapSnapshot live = HeapStats.snapshot();
    equal("crumbs", marked.instancesOf(Crumb.class), CRUMBS.length / 100 * 99L);
    for (Class<?> filler : Arrays.asList(Object.class, int[].class)) {
      equal(filler, marked.instancesOf(filler), live.instancesOf(filler));
    }
  }

  private static HeapSnapshot leaveDeadSpace(Random random) {
    Arrays.fill(KEPT, null);
    System.gc();
    // Each is collected into the old generation before the next is made, to fix their order.
    for (int i = 0; i < KEPT.length; i++) {
      int bytes = i == 0 ? 1000 : 8 * MEGABYTE + random.nextInt(MEGABYTE);
      KEPT[i] = new byte[bytes];
      System.gc();
    }
    KEPT[0] = null;
    KEPT[2] = null;
    return HeapStats.snapshot(SnapshotOptions.marked());
  }
}
