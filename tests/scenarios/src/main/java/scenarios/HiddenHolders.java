package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;

import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import io.heapstats.ObjectTracker;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import scenarios.fixture.ThisJvm;

/** Holders that JVMTI's trace does not follow. No assertion may pass because of that. */
public final class HiddenHolders {
  private static final LeakOptions AT_ONCE = LeakOptions.defaults().within(Duration.ofMillis(1));

  private static final ClassValue<List<Object>> STORED =
      new ClassValue<List<Object>>() {
        @Override
        protected List<Object> computeValue(Class<?> type) {
          return new ArrayList<>();
        }
      };

  private HiddenHolders() {}

  static final class Stored {}

  static final class Piled {}

  interface Site {
    void call();
  }

  public static void main(String[] args) throws Exception {
    try (HeapGraph graph = HeapStats.graph()) {
      equal("engine", graph.engine(), ThisJvm.GRAPH_ENGINE);
    }
    List<Reference<Object>> references = store(new ReferenceQueue<>());
    check(
        "an instance in a ClassValue is named",
        () ->
            says(
                failureOf(() -> Leaks.assertNoInstances(Stored.class, AT_ONCE)),
                "ClassValue scenarios.HiddenHolders.STORED"));
    check(
        "each kind of reference to it fails",
        () -> {
          for (Reference<Object> reference : references) {
            says(
                failureOf(() -> Leaks.assertCollected(reference, AT_ONCE)), "HiddenHolders.STORED");
          }
        });
    references.remove(2).clear();
    check(
        "a census reaches it",
        () -> {
          try (ObjectTracker tracker = ObjectTracker.open()) {
            track(tracker);
            equal("reachable", tracker.census().reachable(), Collections.singletonList("stored"));
          }
        });
    check(
        "growth in a ClassValue is named",
        () -> {
          Runnable pile = () -> STORED.get(Integer.class).add(new Piled());
          says(failureOf(() -> Leaks.assertNoGrowth(pile)), "HiddenHolders.STORED");
        });
    check(
        "once it is removed they pass",
        () -> {
          STORED.get(String.class).clear();
          references.forEach(Leaks::assertCollected);
          Leaks.assertNoInstances(Stored.class);
        });
    check(
        "an instance that only a call site holds fails too",
        () -> {
          makeLambda();
          says(failureOf(() -> Leaks.assertNoInstances(Site.class, AT_ONCE)), "HiddenHolders");
        });
  }

  /** A lambda that captures nothing is made once, and its call site keeps it. */
  private static void makeLambda() {
    Site site = () -> {};
    site.call();
  }

  private static List<Reference<Object>> store(ReferenceQueue<Object> queue) {
    Object stored = new Stored();
    STORED.get(String.class).add(stored);
    return new ArrayList<>(
        Arrays.asList(
            new WeakReference<>(stored),
            new PhantomReference<>(stored, queue),
            new SoftReference<>(stored)));
  }

  private static void track(ObjectTracker tracker) {
    tracker.track(STORED.get(String.class).get(0), "stored");
  }
}
