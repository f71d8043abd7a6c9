package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Asks for a count just as the first pause of somebody else's G1 cycle ends. Busy threads often
 * keep G1's marking thread from its first step until then.
 */
public final class LateRequests {
  private static final int ROUNDS = 60;
  private static final Object[] SURVIVORS = new Object[2000];
  private static final List<Fresh> KEPT = new ArrayList<>();
  private static final GarbageCollectorMXBean YOUNG =
      ManagementFactory.getGarbageCollectorMXBeans().get(0);

  static volatile boolean busy;

  private LateRequests() {}

  static final class Fresh {}

  public static void main(String[] args) throws Exception {
    check(
        "a count has what was made before the request",
        () -> {
          Random random = new Random(1);
          for (int round = 0; round < ROUNDS; round++) {
            showAnEarlierPause(random);
            HeapSnapshot snapshot = requestAfterPause();
            equal(snapshot.collection(), snapshot.instancesOf(Fresh.class), KEPT.size());
          }
        });
  }

  /** The hooks note its padding, in regions that pauses which they miss free and fill again. */
  private static void showAnEarlierPause(Random random) {
    try (Subscription subscription = HeapStats.onCollection(snapshot -> {})) {
      allocateUntilPause(random);
    }
    for (int unseen = random.nextInt(5); unseen > 0; unseen--) {
      allocateUntilPause(random);
    }
    for (int arrays = random.nextInt(5000); arrays > 0; arrays--) {
      allocate(random);
    }
  }

  private static void allocateUntilPause(Random random) {
    for (long pauses = YOUNG.getCollectionCount(); YOUNG.getCollectionCount() == pauses; ) {
      allocate(random);
    }
  }

  private static void allocate(Random random) {
    SURVIVORS[random.nextInt(SURVIVORS.length)] = new long[random.nextInt(200)];
  }

  private static HeapSnapshot requestAfterPause() {
    long pauses = YOUNG.getCollectionCount();
    busy = true;
    for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
      daemon(LateRequests::spin);
    }
    daemon(System::gc);
    while (YOUNG.getCollectionCount() == pauses) {}
    KEPT.add(new Fresh());
    try {
      return HeapStats.snapshot(SnapshotOptions.marked());
    } finally {
      busy = false;
    }
  }

  private static void spin() {
    while (busy) {}
  }
}
