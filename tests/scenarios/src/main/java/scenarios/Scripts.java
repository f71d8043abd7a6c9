package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.oracle.Traces.says;
import static scenarios.oracle.Traces.shown;

import groovy.lang.GroovyClassLoader;
import groovy.lang.Script;
import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import scenarios.fixture.EagerMonitor;
import scenarios.fixture.PluginLoader;

/**
 * A script engine that compiles each rule anew gets one alert, which names its cache of classes.
 */
public final class Scripts {
  private static final GroovyClassLoader RULES = new GroovyClassLoader();
  private static final List<Alert> ALERTS = new CopyOnWriteArrayList<>();

  private Scripts() {}

  private static void evaluate(int rule) throws Exception {
    ((Script) PluginLoader.instantiate(RULES.parseClass("1 + " + rule))).run();
  }

  public static void main(String[] args) throws Exception {
    int rule = 0;
    evaluate(rule++);
    try (HeapMonitor monitor = EagerMonitor.start(ALERTS::add)) {
      while (ALERTS.isEmpty() && rule < 4000) {
        evaluate(rule++);
      }
      // The engine's other caches, and metaspace, grow with it.
      for (int end = rule + rule / 4; rule < end && !monitor.growing().isEmpty(); ) {
        evaluate(rule++);
      }
    }
    check(
        "one alert names the cache of classes",
        () -> {
          equal(shown(ALERTS), ALERTS.size(), 1);
          equal(
              ALERTS,
              ALERTS.get(0).holder(),
              Optional.of("groovy.lang.GroovyClassLoader.classCache"));
          says(ALERTS.get(0).evidence(), "Scripts.RULES", "loaders", "<- the leak");
        });
  }
}
