package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;

import io.heapstats.HeapGraph;
import io.heapstats.HeapProfile;
import io.heapstats.HeapStats;
import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import scenarios.fixture.Jni;

/** An object that only a native method's argument holds, which JVMTI does not report. */
public final class UnseenHolders {
  private static final LeakOptions AT_ONCE = LeakOptions.defaults().within(Duration.ofMillis(1));
  private static final AtomicReference<WeakReference<Object>> ARGUMENT = new AtomicReference<>();

  private UnseenHolders() {}

  static final class Held {}

  static final class Argument {
    final Held held = new Held();
  }

  public static void main(String[] args) throws Exception {
    Scenario.daemon(() -> Jni.holdAsArgument(announced(new Argument())));
    await(Jni::isHolding);

    check(
        "the graph has no path to it, and says that it has blind spots",
        () -> {
          try (HeapGraph graph = HeapStats.graph()) {
            equal("paths", graph.pathsTo(Held.class).size(), 0);
            says(graph.blindSpots().orElse(""), "native method's argument");
          }
        });
    check(
        "a profile says so too, also from its file",
        () -> {
          Path file = Paths.get("profile.heapstats");
          HeapStats.profile().writeTo(file);
          says(HeapProfile.read(file).blindSpots().orElse(""), "native method's argument");
          says(HeapProfile.read(file).toString(), "native method's argument");
        });
    check(
        "a snapshot counts it",
        () -> equal("instances", HeapStats.snapshot().instancesOf(Held.class), 1));
    check(
        "no assertion passes",
        () -> {
          says(failureOf(() -> Leaks.assertCollected(ARGUMENT.get(), AT_ONCE)), "an unknown root");
          says(failureOf(() -> Leaks.assertNoInstances(Held.class, AT_ONCE)), "1 instance");
        });
  }

  private static Object announced(Object argument) {
    ARGUMENT.set(new WeakReference<>(argument));
    return argument;
  }
}
