package apps;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import scenarios.Scenario;

/**
 * Runs the application of its argument under load and a monitor. Each byte of input asks for the
 * next step, and each step answers with a file.
 */
public final class UnderLoad {
  private static final Duration GROWTH_PERIOD = Duration.ofSeconds(8);
  private static final int LEAST_SNAPSHOTS = 12;

  /** They fill the caches. One that fills for longer than the growth period is rightly reported. */
  private static final int WARM_UP_REQUESTS = 1500;

  private static final int CLIENTS = 2;
  private static final int THINK_MILLIS = 20;

  private UnderLoad() {}

  public static void main(String[] args) throws Exception {
    start(args[0]);
    try (HeapMonitor monitor =
        HeapMonitor.builder()
            .interval(Duration.ofMillis(500))
            .growthPeriod(GROWTH_PERIOD)
            .pauseBudget(50)
            .pauseLimit(Duration.ofSeconds(10))
            .start()) {
      while (!hasSeenEnough(monitor.history())) {
        Thread.sleep(1000);
      }
      answer("healthy", monitor.alerts());

      if (System.in.read() >= 0) {
        Application.isLeaking = true;
        while (growthIn(monitor.alerts()).isEmpty()) {
          Thread.sleep(100);
        }
        answer("leaking", monitor.alerts());
        System.in.readAllBytes();
      }
    }
    Runtime.getRuntime().halt(0);
  }

  static void start(String name) throws Exception {
    Application application =
        Class.forName("apps." + name)
            .asSubclass(Application.class)
            .getDeclaredConstructor()
            .newInstance();
    AtomicLong requests = new AtomicLong();
    while (requests.get() < WARM_UP_REQUESTS) {
      application.request(requests.incrementAndGet());
    }
    for (int i = 0; i < CLIENTS; i++) {
      Scenario.daemon(
          () -> {
            while (true) {
              application.request(requests.incrementAndGet());
              Thread.sleep(THINK_MILLIS);
            }
          });
    }
  }

  /** Silence counts only from a monitor that has had ample time to raise an alert. */
  private static boolean hasSeenEnough(List<HeapSnapshot> history) {
    return history.size() >= LEAST_SNAPSHOTS
        && Duration.between(history.get(0).takenAt(), history.get(history.size() - 1).takenAt())
                .compareTo(GROWTH_PERIOD.multipliedBy(5).dividedBy(2))
            >= 0;
  }

  private static List<Alert> growthIn(List<Alert> alerts) {
    return alerts.stream().filter(it -> it.kind() == Alert.Kind.GROWTH).toList();
  }

  /** A line with the holder of each alert about growth. Their messages are in the log. */
  private static void answer(String step, List<Alert> alerts) throws IOException {
    List<String> holders =
        growthIn(alerts).stream().map(it -> it.holder().orElse("no holder")).toList();
    Files.move(Files.write(Path.of("draft"), holders), Path.of(step));
  }
}
