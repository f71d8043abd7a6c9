package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.ClassTracker;
import java.util.List;
import scenarios.fixture.PluginLoader;

/** In a JVM with a running JFR recording. */
public final class FlightRecorder {
  private static final String EVENT = "jdk.jfr.Event";

  private FlightRecorder() {}

  public static void main(String[] args) throws Exception {
    check("the application's event classes are found", FlightRecorder::events);
  }

  private static void events() throws Exception {
    PluginLoader loader = new PluginLoader();
    Class<?> used = loader.define("shop.OrderEvent", Class.forName(EVENT));
    Class<?> unused = loader.define("shop.UnusedEvent", Class.forName(EVENT));
    used.getMethod("commit").invoke(PluginLoader.instantiate(used));

    List<Class<?>> events = ClassTracker.subclassesOf(EVENT);
    holds(events.contains(used) && !events.contains(unused), events);
    equal(
        "records",
        ClassTracker.loaded().stream().filter(info -> info.name().equals(used.getName())).count(),
        1);
  }
}
