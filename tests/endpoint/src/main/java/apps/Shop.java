package apps;

import io.heapstats.ClassTracker;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import scenarios.Scenario;
import scenarios.fixture.PluginLoader;

/** What each application does, as its system properties say. */
public final class Shop {
  /** Named like HTML, JSON, a metric's label and a terminal's command. */
  public static final String HOSTILE =
      "<img src=x onerror=alert(1)>\",\"a\":{x=\"y\"}\\\n\u001b&lt";

  static final Map<Long, Order> ORDERS = new HashMap<>();
  static final List<Object> HELD = new ArrayList<>();

  record Order(long number, Customer customer, String invoice) {}

  record Customer(String name) {}

  private Shop() {}

  static void open() {
    int kept = Boolean.getBoolean("leak") ? Integer.MAX_VALUE : 100;
    Scenario.daemon(
        () -> {
          for (long number = 0; ; number++) {
            ORDERS.put(number, new Order(number, new Customer("c" + number), "x".repeat(16)));
            ORDERS.remove(number - kept);
            if (number % 100 == 0) {
              Thread.sleep(60);
            }
          }
        });
    PluginLoader loader = new PluginLoader();
    for (int i = 0; i < Integer.getInteger("classes", 0); i++) {
      // An instance would make reflection generate a class for it.
      HELD.add(Array.newInstance(loader.define("many.Class" + i), 0));
    }
    if (Boolean.getBoolean("hostile")) {
      holdHostileNames();
    }
  }

  private static void holdHostileNames() {
    PluginLoader loader = new PluginLoader();
    ClassTracker.label(loader, HOSTILE);
    Class<?> type = loader.define("evil." + HOSTILE);
    CompletableFuture<Void> isHeld = new CompletableFuture<>();
    Scenario.daemon(
        () -> {
          Thread.currentThread().setName(HOSTILE);
          List<Object> all = new ArrayList<>();
          while (all.size() < 200_000) {
            all.add(PluginLoader.instantiate(type));
          }
          isHeld.complete(null);
          try {
            Thread.sleep(Long.MAX_VALUE);
          } finally {
            Reference.reachabilityFence(all);
          }
        });
    isHeld.join();
  }

  /** Tells the test where to ask, and lasts until the test closes the input. */
  static void serve(String uri) throws IOException {
    Files.move(Files.writeString(Path.of("draft"), uri), Path.of("uri"));
    while (System.in.read() >= 0) {
      WeakReference<Class<?>> dropped =
          new WeakReference<>(new PluginLoader().define("dropped.Plugin"));
      // The JVM discards a request while another thread inflates.
      while (!dropped.refersTo(null)) {
        System.gc();
      }
    }
    Runtime.getRuntime().halt(0);
  }
}
