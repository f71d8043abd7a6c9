package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import scenarios.fixture.Churn;
import scenarios.fixture.ThisJvm;

/**
 * Counts hooked cycles amid churn for as many seconds as its argument says, while subscriptions
 * come and go. It then exits in their midst.
 */
public final class CycleStress {
  private static final int POPULATION = 400_000;
  private static final SnapshotOptions MARKED = SnapshotOptions.marked();
  private static final AtomicInteger COUNTED = new AtomicInteger();
  private static final AtomicLong LAST_ID = new AtomicLong();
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
    if (Integer.getInteger("comb") != null) {
      growComb(Integer.getInteger("comb"));
    }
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
    check(
        "each collection has its number from the log",
        () -> {
          long last = LAST_ID.get();
          holds(last < Integer.MAX_VALUE, "a collection has the number " + last);
          // A pause is logged when it has ended, which can be after its count has come.
          await(
              () ->
                  new String(Files.readAllBytes(Paths.get("gc.log")), UTF_8)
                      .contains(ThisJvm.logTag(last)));
        });
    Stress.exit();
  }

  /** G1 stacks only what lies below its sweep, so the one way to the comb must lie above it. */
  private static void growComb(int links) {
    Object[] head = null;
    for (int i = 0; i < links; i++) {
      // The link comes last, so that it stays on top when G1 spills its local stack.
      head = new Object[] {new Object[1], head};
    }
    // Into the old regions, which are taken from the bottom of the heap.
    for (int i = 0; i < 20; i++) {
      System.gc();
    }
    // Each is humongous: it takes the lowest free region, and stays there.
    Object[][] steps = new Object[100][150_000];
    comb = steps[steps.length - 1];
    comb[0] = head;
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
    LAST_ID.accumulateAndGet(snapshot.collection().get().id(), Math::max);
    COUNTED.incrementAndGet();
  }
}
