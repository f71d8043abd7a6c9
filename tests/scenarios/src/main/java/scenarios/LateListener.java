package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.Subscription;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import scenarios.fixture.PluginLoader;

/**
 * A listener that is one cycle behind, so that new array classes are named while the next cycle
 * marks. That is how it goes when cycles run back to back.
 */
public final class LateListener {
  private static final int ROUNDS = 5;
  private static final BlockingQueue<HeapSnapshot> HEARD = new SynchronousQueue<>();
  private static final List<Object> ARRAYS = new ArrayList<>();

  /** Marking it takes long. */
  static Object[] chain;

  private LateListener() {}

  public static void main(String[] args) throws Exception {
    for (int i = 0; i < 3_000_000; i++) {
      chain = new Object[] {chain};
    }
    Thread.setDefaultUncaughtExceptionHandler(Scenario::abort);
    check(
        "naming a new array class puts off no other class's unloading",
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            try (Subscription subscription = HeapStats.onCollection(LateListener::hear)) {
              nameWhileMarking("late.C" + round);
            }
          }
        });
  }

  private static void hear(HeapSnapshot snapshot) {
    // ZGC also warms up with cycles of its own, which no flag turns off.
    if (!snapshot.collection().get().cause().equals("System.gc()")) {
      return;
    }
    try {
      HEARD.put(snapshot);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    LockSupport.parkNanos(10_000_000);
  }

  private static void nameWhileMarking(String name) throws InterruptedException {
    System.gc();
    ARRAYS.add(Array.newInstance(new PluginLoader().define(name), 1));
    System.gc();
    WeakReference<?> dropped = new WeakReference<>(new PluginLoader().define("late.Dropped"));
    HEARD.take();
    System.gc();
    holds(dropped.get() == null, "a dropped class outlived a cycle");
    equal(name, HEARD.take().instancesOf(ARRAYS.get(ARRAYS.size() - 1).getClass()), 1);
    HEARD.take();
  }
}
