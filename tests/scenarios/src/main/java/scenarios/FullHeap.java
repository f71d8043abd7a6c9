package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapStatsException;
import io.heapstats.SnapshotOptions;
import java.util.Arrays;
import scenarios.fixture.ThisJvm;

/** Snapshots, the first among them, of a heap with little or no room left. */
public final class FullHeap {
  private static Block blocks;
  private static int count;

  private FullHeap() {}

  static final class Block {
    final Block next = blocks;
    final long[] payload = new long[500];
  }

  public static void main(String[] args) throws Exception {
    // Linking that call, and initializing the scenario's own class, need room too.
    Class.forName(ThisJvm.class.getName());
    free();
    check("a snapshot at 95 percent succeeds or throws", () -> snapshotWithFree(5));
    check("a snapshot with no room at all succeeds or throws", () -> snapshotWithFree(0));
  }

  private static void snapshotWithFree(int percent) {
    for (SnapshotOptions options :
        Arrays.asList(SnapshotOptions.live().withReferences(), SnapshotOptions.all())) {
      fill(percent);
      long counted = -1;
      try {
        counted = ThisJvm.snapshot(options).instancesOf(Block.class);
      } catch (Throwable thrown) {
        // Even naming an exception's class may need room.
        free();
        holds(thrown instanceof HeapStatsException || thrown instanceof OutOfMemoryError, thrown);
      }
      free();
      holds(counted == -1 || counted >= count, counted + " of " + count);
      count = 0;
      equal(
          "blocks afterwards",
          ThisJvm.snapshot(SnapshotOptions.live()).instancesOf(Block.class),
          0);
    }
  }

  /** ZGC throws if the cycle that an allocation waits for began while the heap was still full. */
  private static void free() {
    blocks = null;
    System.gc();
  }

  private static void fill(int freePercent) {
    try {
      while (true) {
        blocks = new Block();
        count++;
      }
    } catch (OutOfMemoryError full) {
      for (int surplus = count * freePercent / 100; surplus > 0; surplus--) {
        blocks = blocks.next;
        count--;
      }
    }
  }
}
