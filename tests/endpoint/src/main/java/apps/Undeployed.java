package apps;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.await;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Leaks;
import io.heapstats.Subscription;
import io.heapstats.micrometer.HeapStatsMetrics;
import io.heapstats.web.DiagnosticsServer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import javax.management.MBeanServer;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.openmbean.TabularData;
import scenarios.Scenario;

/** Uses all that has a thread from a loader of its own, closes it, and looks for what is left. */
public final class Undeployed implements Callable<Integer> {
  public static void main(String[] args) throws Exception {
    HeapStats.capabilities();
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    Leaks.assertCollected(deploy());
    await(() -> before.containsAll(Thread.getAllStackTraces().keySet()));
  }

  private static WeakReference<ClassLoader> deploy() throws Exception {
    List<URL> path = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      path.add(Path.of(entry).toUri().toURL());
    }
    try (URLClassLoader loader =
        new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      Object application =
          loader.loadClass(Undeployed.class.getName()).getConstructor().newInstance();
      int port = (Integer) ((Callable<?>) application).call();
      new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
      return new WeakReference<>(loader);
    }
  }

  @Override
  public Integer call() throws Exception {
    try (DiagnosticsServer server = DiagnosticsServer.start(0);
        HeapStatsMetrics metrics = new HeapStatsMetrics();
        Subscription bean = HeapStats.registerMXBean()) {
      int port = server.uri().getPort();
      Scenario.fails(
          HeapStatsException.class, "heapstats.web.port", () -> DiagnosticsServer.start(port));
      metrics.bindTo(new SimpleMeterRegistry());
      useTheMXBean();
      for (String route :
          List.of(
              "GET /",
              "POST /api/suspects",
              "POST /api/profile",
              "GET /api/report",
              "GET /api/status")) {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
          String headers = " HTTP/1.0\r\nHost: localhost\r\nX-HeapStats: 1\r\n\r\n";
          socket.getOutputStream().write((route + headers).getBytes(UTF_8));
          String answer = new String(socket.getInputStream().readAllBytes(), UTF_8);
          holds(answer.startsWith("HTTP/1.1 200"), answer);
        }
      }
      // One client is still in the middle of its request.
      Socket stalled = new Socket(InetAddress.getLoopbackAddress(), port);
      stalled.getOutputStream().write('G');
      return port;
    }
  }

  private static void useTheMXBean() throws Exception {
    MBeanServer beans = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("io.heapstats:type=HeapStats");
    CompletableFuture<Notification> heard = new CompletableFuture<>();
    beans.addNotificationListener(
        name, (notification, unused) -> heard.complete(notification), null, null);
    long pauses = (Long) beans.getAttribute(name, "PauseCount");
    holds(beans.invoke(name, "snapshot", null, null).toString().contains("byte[]"), "no table");
    equal("pauses", beans.getAttribute(name, "PauseCount"), (Object) (pauses + 1));
    equal(
        "bytes",
        beans.getAttribute(name, "LiveBytes"),
        (Object) HeapStats.latest().orElseThrow().totalBytes());
    holds(beans.invoke(name, "profile", null, null).toString().contains("holder"), "no profile");
    holds(
        ((TabularData) beans.getAttribute(name, "TopHolderBytes")).isEmpty(),
        "holders with no monitor");
    equal(
        "classes",
        ((javax.management.openmbean.TabularData) beans.getAttribute(name, "TopClassBytes")).size(),
        10);
    try (HeapMonitor monitor =
        HeapMonitor.builder().heapThreshold(0.1).interval(Duration.ofMillis(100)).start()) {
      equal("type", heard.get().getType(), "heapstats.alert.heap_threshold");
      equal("message", heard.get().getMessage(), monitor.alerts().get(0).message());
    }
  }
}
