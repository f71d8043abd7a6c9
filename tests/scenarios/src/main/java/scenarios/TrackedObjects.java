package scenarios;

import static java.util.Arrays.asList;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;

import io.heapstats.Census;
import io.heapstats.ClassTracker;
import io.heapstats.Engine;
import io.heapstats.ObjectTracker;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** {@code ObjectTracker}, with the collector as the oracle. */
public final class TrackedObjects {
  private static final List<Object> HELD = new ArrayList<>();

  private TrackedObjects() {}

  public static void main(String[] args) throws Exception {
    check("an object goes from reachable to unreachable to freed", TrackedObjects::lifeCycle);
    check("trackers are independent", TrackedObjects::independent);
    check("tracking a class or loader takes nothing from the class table", TrackedObjects::classes);
  }

  private static Object track(ObjectTracker tracker, String label) {
    Object object = new Object();
    tracker.track(object, label);
    return object;
  }

  private static void expect(ObjectTracker tracker, String states) {
    Census census = tracker.census();
    equal("engine", census.engine(), ThisJvm.HAS_DIRECT ? Engine.DIRECT : Engine.PORTABLE);
    equal(
        "states",
        asList(census.reachable(), census.unreachable(), census.freed()).toString(),
        states);
  }

  private static void lifeCycle() {
    try (ObjectTracker tracker = ObjectTracker.open()) {
      expect(tracker, "[[], [], []]");
      System.gc();
      HELD.add(track(tracker, "strong"));
      SoftReference<Object> soft = new SoftReference<>(track(tracker, "soft"));
      HELD.add(new WeakReference<>(track(tracker, "weak")));
      track(tracker, "dropped");
      expect(tracker, "[[strong, soft], [weak, dropped], []]");
      soft.clear();
      System.gc();
      expect(tracker, "[[strong], [], [soft, weak, dropped]]");
      HELD.add(track(tracker, "later"));
      tracker.forgetFreed();
      expect(tracker, "[[strong, later], [], []]");
    }
  }

  private static void independent() {
    ObjectTracker first = ObjectTracker.open();
    try (ObjectTracker second = ObjectTracker.open()) {
      Object shared = track(first, "first");
      HELD.add(shared);
      second.track(shared, "second");
      second.track(shared, "again");
      second.track(Thread.currentThread(), "thread");
      second.track(int.class, "int");
      first.close();
      first.close();
      fails(IllegalStateException.class, "closed", first::census);
      expect(second, "[[second, again, thread, int], [], []]");
    }
  }

  private static void classes() {
    ClassTracker.unloaded();
    try (ObjectTracker kept = ObjectTracker.open()) {
      trackPlugin(kept);
      expect(kept, "[[loader, class], [], []]");
      HELD.clear();
      System.gc();
      if (ThisJvm.UNLOADS_CLASSES) {
        expect(kept, "[[], [], [loader, class]]");
        holds(
            ClassTracker.unloaded().stream().anyMatch(info -> info.name().equals("Tracked")),
            "no unload");
      }
    }
  }

  private static void trackPlugin(ObjectTracker kept) {
    Class<?> type = new PluginLoader().define("Tracked");
    HELD.add(type);
    try (ObjectTracker closed = ObjectTracker.open()) {
      for (ObjectTracker tracker : asList(closed, kept)) {
        tracker.track(type.getClassLoader(), "loader");
        tracker.track(type, "class");
      }
    }
  }
}
