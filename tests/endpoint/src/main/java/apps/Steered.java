package apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.ClassTracker;
import io.heapstats.HeapMonitor;
import io.heapstats.internal.live.Totals;
import io.heapstats.web.DiagnosticsServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import java.util.logging.FileHandler;
import java.util.logging.Logger;
import scenarios.Scenario;
import scenarios.fixture.PluginLoader;

/** A monitor and the JDK's server, in an application that does what each line of its input says. */
public final class Steered {
  public static final long LEAK_BYTES_PER_MINUTE = 60 << 20;
  public static final String LONG_NAME = "wide." + "W".repeat(300);

  static final Map<Integer, byte[]> CACHE = new ConcurrentHashMap<>();
  static final Map<Integer, Order> ORDERS = new ConcurrentHashMap<>();
  static final Map<Integer, Entry> AUDIT = new ConcurrentHashMap<>();
  static final List<ClassLoader> CLOSED = new ArrayList<>();
  static final List<Object> PLUGINS = new ArrayList<>();
  static final List<Widget> WIDGETS = new ArrayList<>();

  private static final int BYTES = 1000;
  private static final int STEPS = 8;

  /** With its array, its key and its node in a map. */
  private static final int BYTES_OF_ORDER = BYTES + 16 + 16 + 16 + 32;

  private static final List<Thread> STUCK = new ArrayList<>();
  private static volatile boolean isLeaking = true;

  record Order(Object body) {}

  record Entry(Object words) {}

  record Widget() {}

  private Steered() {}

  public static void main(String[] args) throws Exception {
    Logger.getLogger("").addHandler(new FileHandler("application.log"));
    HeapMonitor monitor = HeapMonitor.builder().start();
    Scenario.await(() -> !monitor.profiles().isEmpty());
    String uri = DiagnosticsServer.start(Integer.getInteger("port", 0)).uri().toString();
    Files.move(Files.writeString(Path.of("draft"), uri), Path.of("uri"));
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      obey(line);
      Files.createFile(Path.of("done " + line));
    }
    monitor.close();
  }

  private static void obey(String command) throws Exception {
    switch (command) {
      case "fill the cache" -> fillCache();
      case "leak orders" ->
          leak(LEAK_BYTES_PER_MINUTE, i -> ORDERS.put(i, new Order(new byte[BYTES])));
      case "leak entries" ->
          leak(LEAK_BYTES_PER_MINUTE / 2, i -> AUDIT.put(i, new Entry(new long[BYTES / 8])));
      case "stop leaking" -> isLeaking = false;
      case "fill the heap" -> fillHeap();
      case "export too much" -> surviveExport();
      case "die" -> addOrders(Integer.MAX_VALUE);
      case "keep a closed loader" -> keepClosedLoader();
      case "release it" -> CLOSED.clear();
      case "deadlock" -> deadlock();
      case "resolve it" -> STUCK.forEach(Thread::interrupt);
      case "load plugins" -> loadPlugins();
      case "make a widget", "make another" -> WIDGETS.add(new Widget());
      default -> throw new IllegalArgumentException(command);
    }
  }

  private static void awaitSnapshots(int count) throws Exception {
    for (int i = 0; i < count; i++) {
      long now = System.currentTimeMillis();
      for (int wait = 1; Totals.latest().takenAtMillis <= now; wait++) {
        Thread.sleep(20);
        if (wait % 50 == 0) {
          // The monitor does not look at a crowded heap until its garbage has been collected.
          System.gc();
        }
      }
    }
  }

  /** With 20 MB, and then it rests. */
  private static void fillCache() throws Exception {
    while (CACHE.size() < 20_000) {
      CACHE.put(CACHE.size(), new byte[BYTES]);
    }
    awaitSnapshots(5);
  }

  /** It goes by the clock, so its rate is the same on a busy machine. */
  private static void leak(long bytesPerMinute, IntConsumer add) {
    long start = System.nanoTime();
    Scenario.daemon(
        () -> {
          for (int i = 0; isLeaking; Thread.sleep(20)) {
            while ((long) i * BYTES_OF_ORDER
                < (System.nanoTime() - start) / 6e10 * bytesPerMinute) {
              add.accept(i++);
            }
          }
        });
  }

  private static void addOrders(long count) {
    for (long i = 0; i < count; i++) {
      ORDERS.put(ORDERS.size(), new Order(new byte[BYTES]));
    }
  }

  /** It then rests, as an application does that can hardly work any more. */
  private static void fillHeap() throws Exception {
    // Any one snapshot may have megabytes of garbage in it.
    long live = Long.MAX_VALUE;
    for (int i = 0; i < 3; i++) {
      awaitSnapshots(1);
      live = Math.min(live, Totals.latest().bytes);
    }
    long room = (long) (Runtime.getRuntime().maxMemory() * 0.91) - live;
    for (int step = 0; step < STEPS; step++) {
      addOrders(room / STEPS / BYTES_OF_ORDER);
      awaitSnapshots(1);
    }
    awaitSnapshots(6);
  }

  private static void surviveExport() throws Exception {
    try {
      export();
    } catch (OutOfMemoryError survived) {
      awaitSnapshots(4);
    }
  }

  @SuppressWarnings("ModifiedButNotUsed") // Filling it is the point.
  private static void export() {
    List<byte[]> rows = new ArrayList<>();
    while (rows.size() < Integer.MAX_VALUE) {
      rows.add(new byte[BYTES]);
    }
  }

  private static void keepClosedLoader() throws IOException {
    try (URLClassLoader loader = new URLClassLoader(new URL[0])) {
      ClassTracker.label(loader, "retired");
      CLOSED.add(loader);
    }
  }

  private static void deadlock() {
    List<Lock> locks = List.of(new ReentrantLock(), new ReentrantLock());
    CyclicBarrier bothHold = new CyclicBarrier(2);
    for (int i = 0; i < 2; i++) {
      Lock own = locks.get(i);
      Lock other = locks.get(1 - i);
      STUCK.add(
          Scenario.daemon(
              () -> {
                own.lock();
                try {
                  bothHold.await();
                  other.lockInterruptibly();
                } catch (InterruptedException resolved) {
                  // The thread ends.
                } finally {
                  own.unlock();
                }
              }));
    }
  }

  /** More loaders than the page lists unasked, and one with the longest names. */
  private static void loadPlugins() {
    for (int i = 0; i <= 600; i++) {
      PluginLoader loader = new PluginLoader();
      ClassTracker.label(loader, i < 600 ? "gen" : LONG_NAME);
      PLUGINS.add(
          Array.newInstance(
              loader.define(i < 600 ? "gen.Rule" : LONG_NAME), i < 600 ? 0 : 200_000));
    }
  }
}
