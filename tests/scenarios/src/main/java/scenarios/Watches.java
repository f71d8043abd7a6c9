package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.Alert;
import io.heapstats.ClassTracker;
import io.heapstats.Figure;
import io.heapstats.Figures;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.Recording;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.catalina.loader.ParallelWebappClassLoader;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** The monitor's history, figures and other alerts, and its end. */
public final class Watches {
  private static final List<Object> FORGOTTEN = new ArrayList<>();
  private static final List<Alert> ALERTS = new CopyOnWriteArrayList<>();
  private static final Path FOLDER = Paths.get("recording");

  static Object hog;

  private Watches() {}

  public static void main(String[] args) throws Exception {
    CountDownLatch stuck = new CountDownLatch(1);
    HeapMonitor monitor =
        HeapMonitor.builder()
            .recordTo(FOLDER)
            .set("Interval", "500 ms")
            .classThreshold(10)
            .onAlert(alert -> awaitQuietly(stuck))
            .onAlert(ALERTS::add)
            .start();
    closeLoaders(monitor);
    check("a deadlock is named", Watches::deadlock);
    check("a class's share is named", Watches::share);
    check("stale loaders are named, and no others", Watches::stale);
    check("the figures are those of the JVM", () -> figures(monitor));
    check("it says what it lacks", () -> limitations(monitor));
    monitor.close();
    stuck.countDown();
    check(
        "each episode gives one alert",
        () -> equal(ALERTS, ALERTS.stream().map(Alert::kind).distinct().count(), ALERTS.size()));
    check("the recording has the history", () -> recorded(monitor));
    check(
        "no thread is left",
        () ->
            await(
                () ->
                    Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(it -> it.getName().startsWith("heapstats"))));
    check("a folder that cannot be made harms nothing", Watches::unwritable);
  }

  private static void awaitQuietly(CountDownLatch latch) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static String awaitAlert(Alert.Kind kind) throws Exception {
    await(() -> ALERTS.stream().anyMatch(it -> it.kind() == kind));
    return ALERTS.stream().filter(it -> it.kind() == kind).findFirst().get().message();
  }

  private static void closeLoaders(HeapMonitor monitor) throws Exception {
    URLClassLoader closed = label(new URLClassLoader(new URL[0]), "closed");
    ParallelWebappClassLoader stopped = label(new ParallelWebappClassLoader(), "stopped");
    PluginLoader told = label(new PluginLoader(), "told");
    URLClassLoader dropped = label(new URLClassLoader(new URL[0]), "dropped");
    FORGOTTEN.addAll(
        Arrays.asList(closed, stopped, told, label(new URLClassLoader(new URL[0]), "open")));
    closed.close();
    dropped.close();
    stopped.destroy();
    monitor.expectUnload(told);
  }

  private static <T extends ClassLoader> T label(T loader, String label) {
    ClassTracker.label(loader, label);
    return loader;
  }

  private static void stale() throws Exception {
    String message = awaitAlert(Alert.Kind.STALE_LOADER);
    says(message, "3 class loaders", "closed #", "stopped #", "told #", "Watches.FORGOTTEN");
  }

  private static void deadlock() throws Exception {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    CountDownLatch both = new CountDownLatch(2);
    daemon(() -> lockInTurn(monitor, lock, both)).setName("left\u001b[31m");
    daemon(() -> lockInTurn(lock, monitor, both)).setName("right");
    says(
        awaitAlert(Alert.Kind.DEADLOCK),
        "thread \"left\\u001b[31m\" waits for",
        "Watches.lockInTurn");
    Incident incident = Recording.read(FOLDER).incidents().get(0);
    equal("kind", incident.kind(), Incident.Kind.DEADLOCK);
    holds(
        incident.threads().stream()
            .anyMatch(it -> it.name().equals("right") && it.state() == Thread.State.BLOCKED),
        incident);
  }

  @SuppressWarnings("LockNotBeforeTry") // They are never unlocked.
  private static void lockInTurn(Object first, Object second, CountDownLatch both)
      throws InterruptedException {
    if (first instanceof ReentrantLock) {
      ((ReentrantLock) first).lock();
    }
    synchronized (first) {
      both.countDown();
      both.await();
      if (second instanceof ReentrantLock) {
        ((ReentrantLock) second).lock();
      }
      synchronized (second) {
        throw new AssertionError("no deadlock");
      }
    }
  }

  private static void share() throws Exception {
    hog = new double[6_000_000];
    says(awaitAlert(Alert.Kind.CLASS_SHARE), "double[]", "Watches.hog");
  }

  private static void figures(HeapMonitor monitor) throws Exception {
    FORGOTTEN.add(ByteBuffer.allocateDirect(5 << 20));
    Instant now = Instant.now();
    await(() -> last(monitor).at().isAfter(now));
    Figures figures = last(monitor);
    equal("max", figures.get(Figure.HEAP_MAX).getAsLong(), Runtime.getRuntime().maxMemory());
    holds(figures.get(Figure.DIRECT_BYTES).getAsLong() >= 5 << 20, figures);
    holds(figures.get(Figure.RESIDENT).getAsLong() > 48_000_000, figures);
    holds(
        figures.get(Figure.NATIVE_TRACKED).getAsLong()
            > figures.get(Figure.HEAP_COMMITTED).getAsLong(),
        figures);
    holds(!figures.get(Figure.METASPACE_MAX).isPresent(), figures);
  }

  static Figures last(HeapMonitor monitor) {
    List<Figures> all = monitor.figures();
    return all.get(all.size() - 1);
  }

  private static void limitations(HeapMonitor monitor) {
    String all = monitor.limitations().toString();
    equal(all, all.contains("no snapshots"), !ThisJvm.HAS_HOOKS);
    equal(all, all.contains("samples allocations"), ThisJvm.RELEASE == 8);
  }

  private static void recorded(HeapMonitor monitor) throws IOException {
    Recording recording = Recording.read(FOLDER);
    equal("warnings", recording.warnings(), Collections.emptyList());
    equal("alerts", recording.alerts(), monitor.alerts());
    equal("runs", recording.runs(), Collections.singletonList(monitor.history().get(0).jvm()));
    holds(new HashSet<>(recording.snapshots()).containsAll(monitor.history()), recording);
    HeapSnapshot last = monitor.history().get(monitor.history().size() - 1);
    equal("doubles", last.bytesOf(double[].class) / 1_000_000, 48);
    equal("lists", last.instancesOfSubtypes(ClassLoader.class) > 4, true);
  }

  private static void unwritable() throws Exception {
    Path below = Files.createFile(Paths.get("a file")).resolve("recording");
    try (HeapMonitor monitor =
        HeapMonitor.builder().recordTo(below).set("interval", "10ms").start()) {
      await(() -> monitor.history().size() >= 3);
    }
    List<String> log = Files.readAllLines(Paths.get("stderr"));
    equal(log, log.stream().filter(line -> line.contains("Cannot record")).count(), 1);
  }
}
