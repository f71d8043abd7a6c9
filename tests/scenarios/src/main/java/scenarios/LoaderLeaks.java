package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;

import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import scenarios.fixture.Host;
import scenarios.fixture.ThisJvm;
import scenarios.plugins.JdkLeak;
import scenarios.plugins.LibraryLeak;

/** Each leak of a loader is named, and passes once it is mended. */
public final class LoaderLeaks {
  private static final LeakOptions AT_ONCE = LeakOptions.defaults().within(Duration.ZERO);

  private LoaderLeaks() {}

  public static void main(String[] args) throws Exception {
    try (HeapGraph graph = HeapStats.graph()) {
      equal(HeapStats.capabilities(), graph.engine(), ThisJvm.GRAPH_ENGINE);
    }
    Host.warmUp();
    List<Enum<?>> leaks = new ArrayList<>(Arrays.asList(JdkLeak.values()));
    leaks.addAll(Arrays.asList(LibraryLeak.values()));
    for (Enum<?> leak : leaks) {
      WeakReference<ClassLoader> loader = Host.deploy(leak);
      check(leak + " is named", () -> isNamed(leak, loader));
      if (isMendable(leak)) {
        Host.mend(leak, loader);
        check(leak + " passes when mended", () -> Leaks.assertCollected(loader));
      }
    }
  }

  static boolean isMendable(Enum<?> leak) {
    return leak != JdkLeak.LOGGING_LEVEL || ThisJvm.RELEASE > 8;
  }

  private static void isNamed(Enum<?> leak, WeakReference<ClassLoader> loader) throws Exception {
    String trace = failureOf(() -> Leaks.assertCollected(loader, AT_ONCE));
    says(trace, "Host$AppLoader #", "is still alive, with", "<- the leak");
    says(trace, ((Host.Plugin) leak).expected());
  }
}
