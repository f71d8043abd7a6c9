package io.heapstats.junit;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;

class HeapStatsExtensionTest {
  private static final String PASSED = "passed";

  @BeforeAll
  static void runsOnTheExpectedEngineAndJUnit() {
    try (HeapGraph graph = HeapStats.graph()) {
      assertThat(graph.engine()).isEqualTo(Engine.DIRECT);
    }
    assertThat(Test.class.getPackage().getImplementationVersion())
        .startsWith(System.getProperty("expected.junit") + ".");
  }

  private static EngineTestKit.Builder engine(Class<?>... samples) {
    EngineTestKit.Builder engine = EngineTestKit.engine("junit-jupiter");
    for (Class<?> sample : samples) {
      engine.selectors(DiscoverySelectors.selectClass(sample));
    }
    return engine;
  }

  /** By the name of each test and of each failed class, its message. */
  private static Map<String, String> outcomes(Class<?> sample) {
    Map<String, String> outcomes = new TreeMap<>();
    for (Event event : engine(sample).execute().allEvents().finished().list()) {
      var failure = event.getRequiredPayload(TestExecutionResult.class).getThrowable();
      if (failure.isPresent() || event.getTestDescriptor().isTest()) {
        String name = event.getTestDescriptor().getLegacyReportingName().replaceAll("\\(.*", "");
        outcomes.put(name, failure.map(Throwable::getMessage).orElse(PASSED));
      }
    }
    return outcomes;
  }

  @Test
  void watchedObjectsAndGrowthAreChecked() {
    Map<String, String> outcomes = outcomes(Samples.Watched.class);
    assertThat(outcomes.remove("leaks")).contains("Session is still alive", "Samples.SESSIONS");
    assertThat(outcomes.remove("failsByItself")).isEqualTo("its own failure");
    assertThat(outcomes.remove("outgrows")).contains("ArrayList retains 10,", "limit is 10,000");
    assertThat(outcomes.remove("grows")).contains("keeps growing", "Samples.SESSIONS");
    assertThat(outcomes).hasSize(4).allSatisfy((name, it) -> assertThat(it).isEqualTo(PASSED));
  }

  @Test
  void anAnnotationOnAClassHoldsForItsNestedTests() {
    Map<String, String> outcomes = outcomes(Samples.Annotated.class);
    assertThat(outcomes.remove("leaksASubtype")).contains("1 instance of", "Samples.SESSIONS");
    assertThat(outcomes).isEqualTo(Map.of("keepsInTheOuterInstance", PASSED, "cleansUp", PASSED));
  }

  @Test
  void anInstanceThatOutlivesTheTestIsAHolder() {
    assertThat(outcomes(Samples.Shared.class).get("keepsInASharedInstance"))
        .contains("Samples$Impatient.own");
  }

  @Test
  void aWatchOutsideATestIsRefused() {
    assertThat(outcomes(Samples.TooEarly.class).values())
        .singleElement()
        .asString()
        .contains("belongs to one test");
  }

  @Test
  void anAnnotatedTestRunsAlone() {
    String prefix = "junit.jupiter.execution.parallel.";
    engine(Samples.Busy.class, Samples.Alone.class)
        .configurationParameter(prefix + "enabled", "true")
        .configurationParameter(prefix + "mode.default", "concurrent")
        .configurationParameter(prefix + "config.dynamic.factor", "2")
        .execute()
        .testEvents()
        .assertStatistics(tests -> tests.succeeded(43).failed(0));
  }
}
