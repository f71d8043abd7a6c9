package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.Churn;

/**
 * Counts hooked cycles amid churn for as many seconds as its argument says, while subscriptions
 * come and go. It then exits in their midst.
 */
public final class CycleStress {
  private static final int POPULATION = 400_000;
  private static final SnapshotOptions MARKED = SnapshotOptions.marked();
  private static final AtomicInteger COUNTED = new AtomicInteger();
  private static final Fixed[] FIXED = new Fixed[POPULATION];

  /** Marking it leaves a branch on the mark stack for each link. */
  static Object[] comb;

  private CycleStress() {}

  static final class Fixed {
    final Part part = new Part();
  }

  static final class Part {}

  public static void main(String[] args) throws Exception {
    long end = System.nanoTime() + Long.parseLong(args[0]) * 1_000_000_000;
    Arrays.setAll(FIXED, i -> new Fixed());
    growComb(Integer.getInteger("comb", 0));
    Thread.setDefaultUncaughtExceptionHandler(Stress::abortUnlessExiting);
    Churn.start();
    Random random = new Random(1);
    Stress.repeat(() -> shuffle(random));
    Stress.repeat(
        () -> verify(HeapStats.snapshot(random.nextBoolean() ? MARKED : MARKED.withReferences())));
    Stress.repeat(
        () -> {
          try (Subscription subscription = HeapStats.onCollection(CycleStress::verify)) {
            Thread.sleep(random.nextInt(400));
          }
        });
    check(
        "a fixed population is exact in every cycle",
        () -> {
          await(() -> System.nanoTime() > end && COUNTED.get() >= 10);
          holds(HeapStats.capabilities().has(Feature.GC_HOOK_ENGINE), HeapStats.capabilities());
        });
    Stress.exit();
  }

  /**
   * G1 stacks only what lies below its sweep, so the links must run against the order of copying.
   */
  private static void growComb(int links) {
    Object[] forward = null;
    for (int i = 0; i < links; i++) {
      forward = new Object[] {new Object[1], forward, new Object[1]};
    }
    for (int i = 0; i < 20 && links > 0; i++) {
      System.gc();
    }
    while (forward != null) {
      Object[] next = (Object[]) forward[1];
      forward[1] = comb;
      comb = forward;
      forward = next;
    }
  }

  /** Moves references behind the marking's back. */
  private static void shuffle(Random random) {
    for (int i = 0; i < 10_000; i++) {
      int a = random.nextInt(POPULATION);
      int b = random.nextInt(POPULATION);
      Fixed moved = FIXED[a];
      FIXED[a] = FIXED[b];
      FIXED[b] = moved;
    }
  }

  private static void verify(HeapSnapshot snapshot) {
    equal(snapshot.collection(), snapshot.instancesOf(Fixed.class), POPULATION);
    equal(snapshot.collection(), snapshot.instancesOf(Part.class), POPULATION);
    Churn.verifyNames(snapshot);
    snapshot.references().stream()
        .filter(row -> row.from().name().equals(Fixed.class.getName()))
        .forEach(
            row -> equal(row, row.to().name() + row.count(), Part.class.getName() + POPULATION));
    COUNTED.incrementAndGet();
  }
}
