package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.util.Arrays;
import scenarios.fixture.Jni;

/** Another agent tags all objects, and so refers weakly to the library's own too. */
public final class ForeignTags {
  private static final Fixed[] FIXED = new Fixed[1000];

  private ForeignTags() {}

  static final class Fixed {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(FIXED, i -> new Fixed());
    check("a collection counts each object once", ForeignTags::count);
    holds(Jni.tagAll(), "the JVM has refused the tags");
    check("it still does once they are tagged", ForeignTags::count);
  }

  private static void count() {
    HeapSnapshot snapshot = HeapStats.snapshot(SnapshotOptions.marked());
    equal("engine", snapshot.engine(), Engine.GC_HOOK);
    equal("instances", snapshot.instancesOf(Fixed.class), FIXED.length);
  }
}
