package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Arrays;

/**
 * Arrays that G1 copies one by one, outside its buffers, so that one is last in its region. Each
 * ends in the two words of a padding object.
 */
public final class PaddingLookalikes {
  private static final int WARM_ROUNDS = 3;
  private static final double[][] HELD = new double[1300][];

  private PaddingLookalikes() {}

  public static void main(String[] args) throws Exception {
    check(
        "the arrays are counted whole, and the padding after them is not",
        () -> {
          for (int round = 0; round < 12; round++) {
            // With its header an array fills four cards, or else leaves a part of one to be padded.
            round(254 + round % 2 * round, round >= WARM_ROUNDS);
          }
        });
  }

  private static void round(int length, boolean isWarm) {
    Arrays.fill(HELD, null);
    System.gc();
    HeapSnapshot before = HeapStats.snapshot(SnapshotOptions.marked());
    for (int i = 0; i < HELD.length; i++) {
      HELD[i] = new double[length];
      HELD[i][length - 2] = Double.longBitsToDouble(1);
    }
    HeapSnapshot after = HeapStats.snapshot(SnapshotOptions.marked());
    equal("engine", after.engine(), Engine.GC_HOOK);
    equal("arrays", growth(before, after, double[].class), HELD.length);
    // The first rounds load classes, each of which has an int[] for a lock.
    if (isWarm) {
      equal("padding", growth(before, after, int[].class), 0);
    }
  }

  private static long growth(HeapSnapshot before, HeapSnapshot after, Class<?> type) {
    return after.instancesOf(type) - before.instancesOf(type);
  }
}
