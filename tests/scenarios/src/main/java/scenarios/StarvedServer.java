package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.holds;

import io.heapstats.HeapStats;
import io.heapstats.micrometer.HeapStatsMetrics;
import io.heapstats.web.DiagnosticsServer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.Optional;
import java.util.Scanner;

/**
 * The heap stays full until both threads of the JDK's server have run out of it: the dispatcher,
 * which accepts connections, and the timer, which closes idle ones. The thread that refreshes the
 * metrics runs out too.
 */
public final class StarvedServer {
  /** The thread of the metrics wakes once in a second. */
  private static final long LEAST_NANOS = 1_500_000_000;

  private static final String LARGEST = "scenarios.StarvedServer[]";

  static Object[] head;

  private static volatile Thread reported;

  private StarvedServer() {}

  public static void main(String[] args) throws Exception {
    System.setProperty("sun.net.httpserver.clockTick", "1");
    Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> reported = thread);
    try (DiagnosticsServer server = DiagnosticsServer.start(0);
        HeapStatsMetrics metrics = new HeapStatsMetrics()) {
      MeterRegistry meters = new SimpleMeterRegistry();
      metrics.bindTo(meters);
      Thread timer = threadIn("java.util.TimerThread");
      Thread dispatcher = threadIn("sun.net.httpserver.ServerImpl$Dispatcher");
      check("at first a connection stays open", () -> holds(!answersAndCloses(server), "closed"));

      long end = System.nanoTime() + LEAST_NANOS;
      while (isWorking(dispatcher) || timer.isAlive() || System.nanoTime() < end) {
        try {
          head = new Object[] {head, new byte[100]};
        } catch (OutOfMemoryError full) {
          // It stays full.
        }
      }
      head = null;
      System.gc();

      Thread.setDefaultUncaughtExceptionHandler(null);
      holds(reported == null, "the application has heard of " + reported);
      check(
          "it answers again, and leaves no connection open",
          () -> holds(answersAndCloses(server), "open"));
      check(
          "the metrics follow the heap again",
          () -> {
            head = new StarvedServer[1 << 20];
            HeapStats.snapshot();
            await(() -> meters.find("heapstats.class.live").tag("class", LARGEST).gauge() != null);
          });
    }
  }

  private static Thread threadIn(String className) throws Exception {
    await(() -> find(className).isPresent());
    return find(className).get();
  }

  private static Optional<Thread> find(String className) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(it -> Arrays.toString(it.getStackTrace()).contains(className + ".run("))
        .findAny();
  }

  /** Otherwise it waits for room, or has died. */
  private static boolean isWorking(Thread dispatcher) {
    return dispatcher.getState() != Thread.State.TIMED_WAITING && dispatcher.isAlive();
  }

  /** It does without the JDK's client, which has threads of its own. */
  private static boolean answersAndCloses(DiagnosticsServer server) throws IOException {
    try (Socket socket = new Socket(server.uri().getHost(), server.uri().getPort())) {
      socket
          .getOutputStream()
          .write("GET /api/status HTTP/1.1\r\nHost: localhost\r\n\r\n".getBytes(UTF_8));
      String head = new Scanner(socket.getInputStream(), "UTF-8").useDelimiter("\r\n\r\n").next();
      holds(head.startsWith("HTTP/1.1 200"), head);
      return head.contains("Connection: close");
    }
  }
}
