package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import java.util.Collections;
import java.util.concurrent.ThreadFactory;

/** JVMTI's traces, beside threads that are nearly always in a virtual thread's constructor. */
public final class NewVirtualThreads {
  private static final int ROUNDS = 15;

  static volatile Thread latest;

  private NewVirtualThreads() {}

  public static void main(String[] args) throws Exception {
    Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
    ThreadFactory factory =
        (ThreadFactory)
            Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
    for (int i = 0; i < 2; i++) {
      daemon(
          () -> {
            while (true) {
              latest = factory.newThread(Thread::yield);
            }
          });
    }
    check(
        "each kind of trace survives",
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            trace(factory);
          }
        });
  }

  private static void trace(ThreadFactory held) {
    SnapshotOptions options = SnapshotOptions.live().withReferences();
    equal("engine", HeapStats.snapshot(options).engine(), Engine.PORTABLE);
    try (HeapGraph graph = HeapStats.graph();
        ObjectTracker tracker = ObjectTracker.open()) {
      equal("engine", graph.engine(), Engine.PORTABLE);
      tracker.track(held, "factory");
      equal("reachable", tracker.census().reachable(), Collections.singletonList("factory"));
    }
  }
}
