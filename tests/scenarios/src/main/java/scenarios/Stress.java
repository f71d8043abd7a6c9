package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.ClassInfo;
import io.heapstats.ClassTracker;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStatsException;
import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.Churn;
import scenarios.fixture.ThisJvm;

/**
 * Takes as many snapshots as its argument says, from several threads, amid churn. It then exits
 * while they go on.
 */
public final class Stress {
  private static final SnapshotOptions[] OPTIONS = {
    SnapshotOptions.live(),
    SnapshotOptions.all(),
    SnapshotOptions.live().withReferences(),
    SnapshotOptions.all().withReferences()
  };
  private static final Fixed[] FIXED = new Fixed[300_000];
  private static final AtomicInteger TAKEN = new AtomicInteger();

  private static volatile boolean exiting;

  private Stress() {}

  static final class Fixed {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(FIXED, i -> new Fixed());
    Churn.start();
    for (SnapshotOptions options : OPTIONS) {
      repeat(() -> takeSnapshot(options));
    }
    repeat(() -> useTrackers(FIXED[0]));
    repeat(Stress::useMonitor);
    check(
        "a fixed population is exact in every snapshot",
        () -> Scenario.await(() -> TAKEN.get() >= Integer.parseInt(args[0])));
    exit();
  }

  static void abortUnlessExiting(Thread thread, Throwable failure) {
    if (!exiting || !failure.toString().contains("shutting down")) {
      Scenario.abort(thread, failure);
    }
  }

  static boolean isExiting() {
    return exiting;
  }

  static void exit() {
    exiting = true;
    System.exit(0);
  }

  static void repeat(Scenario.Action action) {
    daemon(
        () -> {
          while (true) {
            try {
              action.run();
              Thread.sleep(10);
            } catch (HeapStatsException e) {
              abortUnlessExiting(Thread.currentThread(), e);
            }
          }
        });
  }

  private static void takeSnapshot(SnapshotOptions options) {
    HeapSnapshot snapshot = ThisJvm.snapshot(options);
    equal(options, snapshot.instancesOf(Fixed.class), FIXED.length);
    Churn.verifyNames(snapshot);
    TAKEN.incrementAndGet();
  }

  private static void useMonitor() throws InterruptedException {
    try (HeapMonitor monitor = HeapMonitor.builder().recordTo(Paths.get("recording")).start()) {
      Thread.sleep(700);
    }
  }

  static void useTrackers(Object reachable) throws InterruptedException {
    try (Subscription subscription = ClassTracker.onUnload(info -> {});
        ObjectTracker tracker = ObjectTracker.open()) {
      tracker.track(reachable, "fixed");
      equal("reachable", tracker.census().reachable(), Collections.singletonList("fixed"));
      Thread.sleep(100);
      List<ClassInfo> unloaded = new ArrayList<>(ClassTracker.unloaded());
      equal("distinct unloads", unloaded.stream().distinct().count(), unloaded.size());
      unloaded.retainAll(new HashSet<>(ClassTracker.loaded()));
      equal("unloaded but loaded", unloaded, Collections.emptyList());
    }
    ClassTracker.stop();
  }
}
