package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.fixture.PluginLoader.instantiate;

import io.heapstats.ClassTracker;
import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/**
 * Drops a loader, and runs concurrent cycles alone while another thread keeps using the library.
 */
public final class NoPinning {
  /** G1's marking takes young objects for live, so a loader needs up to 16 cycles to get old. */
  private static final int CYCLES = 25;

  /** Makes marking last long enough for calls to fall into each cycle. */
  static final Object[] BALLAST = new Object[500_000];

  static HeapSnapshot kept;

  private NoPinning() {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(BALLAST, i -> new Object[1]);
    check(
        "LIVE snapshots pin no loader",
        () -> unloadsDuring(() -> ThisJvm.snapshot(SnapshotOptions.live())));
    // On PORTABLE these two can put off an unload, as docs/tracking.md says.
    if (ThisJvm.ENGINE != Engine.PORTABLE) {
      check(
          "ALL snapshots pin no loader",
          () -> unloadsDuring(() -> ThisJvm.snapshot(SnapshotOptions.all())));
    }
    if (ThisJvm.ENGINE == Engine.DIRECT) {
      check("a census pins no loader", () -> unloadsDuring(NoPinning::census));
    }
    if (ThisJvm.HAS_HOOKS) {
      check(
          "hooked cycles pin no loader",
          () -> unloadsDuring(() -> HeapStats.snapshot(SnapshotOptions.marked())));
    }
    check("the class tracker pins no loader", () -> unloadsDuring(NoPinning::askTracker));
  }

  private static void census() {
    try (ObjectTracker tracker = ObjectTracker.open()) {
      tracker.census();
    }
  }

  private static void askTracker() {
    ClassTracker.unloaded();
    ClassTracker.loaders();
    // On JDK 8 it has to ask the JVM for all classes.
    if (ThisJvm.RELEASE > 8) {
      ClassTracker.loaded();
    }
    ClassTracker.subclassesOf(Thread.class);
  }

  private static void unloadsDuring(Runnable call) throws Exception {
    ReferenceQueue<Object> cleared = new ReferenceQueue<>();
    Reference<?> loader = useAndDropPlugin(cleared);
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger calls = new AtomicInteger();
    Thread caller =
        daemon(
            () -> {
              while (!done.get()) {
                call.run();
                calls.incrementAndGet();
                Thread.sleep(2);
              }
            });
    await(() -> calls.get() > 0);
    // Asking the reference itself would keep its referent alive for a cycle.
    Reference<?> polled = null;
    for (int cycle = 0; cycle < CYCLES && polled == null; cycle++) {
      System.gc();
      polled = cleared.remove(20);
    }
    done.set(true);
    caller.join();
    equal("collected", polled, loader);
  }

  private static Reference<?> useAndDropPlugin(ReferenceQueue<Object> queue) {
    PluginLoader loader = new PluginLoader();
    Object[] instances = (Object[]) Array.newInstance(loader.define("Plugin"), 1);
    instances[0] = instantiate(instances.getClass().getComponentType());
    ClassTracker.label(loader, "plugin");
    kept = ThisJvm.snapshot(SnapshotOptions.live());
    equal("instances", kept.instancesOf(instances[0].getClass()), 1);
    return new WeakReference<>(loader, queue);
  }
}
