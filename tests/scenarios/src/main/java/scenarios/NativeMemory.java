package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.holds;

import io.heapstats.ClassTracker;
import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import scenarios.fixture.Jni;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** Repeats each kind of work, and watches {@code malloc}. Its argument is the number of classes. */
public final class NativeMemory {
  private static final int ROUNDS = 10;

  /** The JVM's own use wanders by some hundred KB. One leaked record per class would be 10 MB. */
  private static final long NOISE_BYTES = 1 << 20;

  private NativeMemory() {}

  public static void main(String[] args) throws Exception {
    int classes = Integer.parseInt(args[0]);
    check("memory is flat over loads and unloads", () -> flat(() -> loadAndDrop(classes / ROUNDS)));
    check("memory is flat over a thousand snapshots", () -> flat(NativeMemory::snapshots));
    check("memory is flat over trackers that are closed", () -> flat(() -> trackers(true)));
    check("memory is flat over trackers that are dropped", () -> flat(() -> trackers(false)));
  }

  private static void flat(Runnable round) {
    flat(round, NOISE_BYTES);
  }

  /** Compares the least of the last rounds with the least of some early ones. */
  static void flat(Runnable round, long noiseBytes) {
    long early = Long.MAX_VALUE;
    long late = Long.MAX_VALUE;
    for (int i = 0; i < ROUNDS; i++) {
      round.run();
      System.gc();
      ClassTracker.unloaded();
      early = i >= 2 && i < 5 ? Math.min(early, Jni.mallocBytes()) : early;
      late = i >= ROUNDS - 3 ? Math.min(late, Jni.mallocBytes()) : late;
    }
    holds(late - early < noiseBytes, "it grew by " + (late - early) + " bytes");
  }

  private static void loadAndDrop(int classes) {
    PluginLoader loader = new PluginLoader();
    for (int i = 0; i < classes; i++) {
      loader = i % 10 == 0 ? new PluginLoader() : loader;
      PluginLoader.instantiate(loader.define("C" + i % 10));
      if (i % 5000 == 0) {
        System.gc();
        ClassTracker.unloaded();
      }
    }
  }

  private static void snapshots() {
    for (int i = 0; i < 500 / ROUNDS; i++) {
      ThisJvm.snapshot(SnapshotOptions.live().withReferences());
      ThisJvm.snapshot(SnapshotOptions.all());
    }
  }

  private static final Object[] TRACKED = new Object[ROUNDS * 2 * 10_000];
  private static int tracked;

  /** The objects stay alive, so a tag that is left on one would stay too. */
  private static void trackers(boolean close) {
    for (int i = 0; i < 10; i++) {
      ObjectTracker tracker = ObjectTracker.open();
      for (int j = 0; j < 1000; j++) {
        TRACKED[tracked] = new Object();
        tracker.track(TRACKED[tracked++], "");
      }
      if (close) {
        tracker.close();
      }
      System.gc();
    }
  }
}
