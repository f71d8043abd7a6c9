package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * Objects that are smaller than the smallest chunk of CMS are allocated in the old generation while
 * it marks, as on a nearly full heap. CMS then marks the chunk's last word, behind the object.
 */
public final class SmallOldObjects {
  private static final int CYCLES = 5;

  /** Marking them takes a while. */
  private static final Fixed[] FIXED = new Fixed[300_000];

  static volatile Object sink;

  private SmallOldObjects() {}

  static final class Fixed {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(FIXED, i -> new Fixed());
    daemon(
        () -> {
          while (true) {
            // Unlike the operator new, this goes through the JVM's choice of a generation.
            sink = Array.newInstance(byte.class, 0);
            LockSupport.parkNanos(1);
          }
        });
    check(
        "each cycle is counted exactly",
        () -> {
          for (int i = 0; i < CYCLES; i++) {
            HeapSnapshot snapshot = HeapStats.snapshot(SnapshotOptions.marked());
            equal("engine", snapshot.engine(), Engine.GC_HOOK);
            equal("fixed", snapshot.instancesOf(Fixed.class), FIXED.length);
          }
        });
  }
}
