package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.oracle.Traces.says;

import io.heapstats.Alert;
import io.heapstats.Figure;
import io.heapstats.Results;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.watch.Alarm;
import io.heapstats.internal.watch.WatchSet;
import java.io.IOException;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;

/**
 * Hours of made-up figures, shown to the monitor's watches: a test can neither wait so long nor put
 * itself into a container.
 */
public final class RisingFigures {
  private static final long MB = 1 << 20;

  private RisingFigures() {}

  public static void main(String[] args) throws Exception {
    check("a container that fills", RisingFigures::container);
    check(
        "a container that is full by design",
        () ->
            equal(
                "alerts",
                alerts(Figure.CONTAINER_USED, minute -> 950 * MB),
                Collections.emptyList()));
    check(
        "metaspace",
        () -> isNamed(Figure.METASPACE_USED, MB, "Metaspace keeps growing", "1.0 MB a minute"));
    check("threads", () -> isNamed(Figure.THREADS, 5, "threads keeps growing", "by 5 a minute"));
    check(
        "native memory",
        () -> isNamed(Figure.RESIDENT, 3 * MB, "Native memory", "NativeMemoryTracking"));
  }

  private static void container() throws IOException {
    List<Alert> alerts = alerts(Figure.CONTAINER_USED, minute -> (300 + 2L * minute) * MB);
    equal(alerts, alerts.size(), 1);
    says(alerts.get(0).message(), "80 % full", "the kernel kills it in about 100 minutes");
  }

  private static void isNamed(Figure figure, long perMinute, String... words) throws IOException {
    List<Alert> alerts = alerts(figure, minute -> minute * perMinute);
    equal(alerts, alerts.size(), 1);
    equal("kind", alerts.get(0).kind(), Alert.Kind.GROWTH_OUTSIDE_HEAP);
    says(alerts.get(0).message(), words);
  }

  private static List<Alert> alerts(Figure figure, IntToLongFunction value) {
    MonitorSettings settings = new MonitorSettings(name -> "");
    MonitorPauses pauses = new MonitorPauses(settings, 0, () -> {});
    Alarm alarm = new Alarm(new Recorder(settings), alert -> {});
    WatchSet watches = new WatchSet(settings, pauses, new Recorder(settings), alarm, 0);
    for (int minute = 0; minute < 300; minute++) {
      Map<Gauge, Long> known = new EnumMap<>(Gauge.class);
      known.put(Gauge.CONTAINER_LIMIT, 1000 * MB);
      known.put(Gauge.valueOf(figure.name()), value.applyAsLong(minute));
      watches.showReading(new Reading("run", 60_000L * minute, known), 60_000L * minute);
    }
    return Messages.map(alarm.raised(), Results::of);
  }
}
