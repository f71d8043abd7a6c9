package scenarios;

import static java.util.Collections.emptyList;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import scenarios.fixture.ThisJvm;

/** It needs {@code -Xint}: a compiler puts the strings of a method on the heap, at any moment. */
public final class UntrackedObjects {
  private static final Object[] HELD = new Object[2000];

  private UntrackedObjects() {}

  public static void main(String[] args) throws Exception {
    check("other objects are counted", UntrackedObjects::count);
  }

  private static void count() throws Exception {
    try (ObjectTracker tracker = ObjectTracker.open()) {
      ThisJvm.snapshot(SnapshotOptions.live());
      ThisJvm.awaitRest();
      tracker.census();
      ThisJvm.awaitRest();
      long before = tracker.census().untrackedCount();
      for (int i = 0; i < HELD.length; i++) {
        HELD[i] = new Object();
      }
      long after = tracker.census().untrackedCount();
      equal("others", after - before, HELD.length);
      equal("freed", tracker.census().freed(), emptyList());
    }
  }
}
