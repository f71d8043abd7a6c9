package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import scenarios.fixture.Jni;
import scenarios.fixture.PluginLoader;

/** Cycles while native code pins an array among dead objects, some of them of an unloaded class. */
public final class PinnedRegion {
  private static final Object[] CRUMBS = new Object[2000];

  private PinnedRegion() {}

  static final class Crumb {}

  public static void main(String[] args) throws Exception {
    HeapStats.snapshot(SnapshotOptions.marked());
    byte[] array = allocate();
    daemon(() -> Jni.pin(array, Long.MAX_VALUE));
    await(Jni::isPinning);
    Arrays.fill(CRUMBS, CRUMBS.length / 2, CRUMBS.length, null);
    check(
        "the dead neighbours of a pinned array are neither read nor counted",
        () -> {
          for (SnapshotOptions options :
              Arrays.asList(SnapshotOptions.marked(), SnapshotOptions.marked().withReferences())) {
            HeapSnapshot snapshot = HeapStats.snapshot(options);
            equal(options, snapshot.instancesOf(Crumb.class), CRUMBS.length / 2);
            // The JVM's flags decide whether this one is a full collection.
            BlockingQueue<HeapSnapshot> given = new LinkedBlockingQueue<>();
            try (Subscription subscription = HeapStats.onCollection(options, given::add)) {
              System.gc();
              equal(options, given.take().instancesOf(Crumb.class), CRUMBS.length / 2);
            }
          }
        });
  }

  private static byte[] allocate() {
    Class<?> dropped = new PluginLoader().define("pinned.Dropped");
    Arrays.setAll(CRUMBS, i -> new Crumb());
    CRUMBS[CRUMBS.length - 1] = PluginLoader.instantiate(dropped);
    return new byte[8];
  }
}
