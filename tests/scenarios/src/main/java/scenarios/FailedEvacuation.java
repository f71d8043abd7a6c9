package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.SnapshotOptions;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.Histogram;

/**
 * Snapshots after G1 has run out of room to copy into, and left young objects where they are. Their
 * regions still have the marks of an earlier collection, in the middle of those objects.
 */
public final class FailedEvacuation {
  private static final int MEGABYTE = 1 << 20;

  static Object held;
  static Object dropped;

  private FailedEvacuation() {}

  static final class Slab {}

  public static void main(String[] args) throws Exception {
    ThisJvm.snapshot(SnapshotOptions.all());
    Histogram.command("gcClassHistogram");
    markYoungRegions();
    Slab[][] slabs = fillYoungRegions();
    check(
        "each object that stayed is counted once, and nothing inside it",
        () -> {
          String name = Slab[].class.getName();
          Histogram expected = new Histogram(Histogram.command("gcClassHistogram", "-all"));
          for (SnapshotOptions options :
              Arrays.asList(SnapshotOptions.all(), SnapshotOptions.all().withReferences())) {
            equal(options, new Histogram(ThisJvm.snapshot(options)).of(name), expected.of(name));
          }
        });
    held = slabs;
  }

  /** A third is garbage, or the collection would leave the regions as they are. */
  private static void markYoungRegions() {
    for (int i = 0; i < 40 * MEGABYTE / 24; i++) {
      held = new Object[] {held};
      dropped = i % 2 == 0 ? new Object[1] : null;
    }
    System.gc();
    held = null;
  }

  /** Up to the first young collection. The last are dropped, so that no full one follows. */
  private static Slab[][] fillYoungRegions() {
    Slab[][] slabs = new Slab[50 * MEGABYTE / 4000][];
    GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans().get(0);
    long before = young.getCollectionCount();
    for (int i = 0; young.getCollectionCount() == before; i++) {
      Slab[] slab = new Slab[1000];
      if (i < slabs.length) {
        slabs[i] = slab;
      }
      dropped = slab;
    }
    return slabs;
  }
}
