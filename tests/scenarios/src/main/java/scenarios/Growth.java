package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;

import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.LeakOptions;
import io.heapstats.Leaks;
import io.heapstats.ThrowingRunnable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import scenarios.fixture.PluginLoader;

/** What {@code assertNoGrowth} must catch, and what it must let pass. */
public final class Growth {
  private static final Map<Integer, Order> ORDERS = new HashMap<>();
  private static final List<Object> LISTENERS = new ArrayList<>();
  private static final Queue<Order> BACKLOG = new ConcurrentLinkedQueue<>();
  private static final Queue<Supplier<?>> TASKS = new ArrayDeque<>();
  private static final StringBuilder JOURNAL = new StringBuilder();
  private static final List<Object> PLUGINS = new ArrayList<>();

  private static int runs;
  static Object kept;
  static Object[] ballast;

  private Growth() {}

  static final class Order {}

  static final class Page {
    final byte[] body = new byte[100];

    Supplier<?> length() {
      return () -> body.length;
    }
  }

  static final class Cache extends LinkedHashMap<Integer, Order> {
    private static final long serialVersionUID = 1;

    @Override
    protected boolean removeEldestEntry(Map.Entry<Integer, Order> eldest) {
      return size() > 100;
    }
  }

  /** With any argument, the heap is too large for a graph. */
  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      ballast = Stream.generate(Object::new).limit(200_000).toArray();
      check(
          "a graph is refused", () -> fails(HeapStatsException.class, "budget", HeapStats::graph));
    }
    leak("a map", () -> ORDERS.put(runs++, new Order()), ORDERS::clear, "Growth.ORDERS");
    leak("listeners", () -> LISTENERS.add(new Object()), LISTENERS::clear, "never removed");
    leak("a queue", Growth::produceTwoConsumeOne, BACKLOG::clear, "Growth.BACKLOG", "drained");
    leak("a lambda", () -> TASKS.add(new Page().length()), TASKS::clear, "Growth.TASKS");
    leak("an array", () -> JOURNAL.append("a line\n"), () -> JOURNAL.setLength(0), "JOURNAL");
    leak("a loader for each request", Growth::loadPlugin, PLUGINS::clear, "Growth.PLUGINS");
    for (Map.Entry<String, ThrowingRunnable> steady : nonLeaks().entrySet()) {
      check(steady.getKey() + " is no growth", () -> Leaks.assertNoGrowth(steady.getValue()));
    }
    check("an ignored holder is no growth", Growth::ignored);
    check("the action's exception comes through", Growth::throwing);
  }

  static Map<String, ThrowingRunnable> nonLeaks() {
    Cache cache = new Cache();
    List<Order> batch = new ArrayList<>();
    Map<Order, int[]> weak = new WeakHashMap<>();
    int[] counts = new int[2];
    Map<String, ThrowingRunnable> all = new LinkedHashMap<>();
    all.put("garbage", () -> kept = new Order[1000]);
    all.put("a bounded cache", () -> cache.put(runs++, new Order()));
    all.put("lazy initialization", () -> kept = counts[0]++ == 25 ? new Cache() : kept);
    all.put("one large step", () -> kept = counts[1]++ == 60 ? new Page[100_000] : kept);
    all.put("a weak map", () -> weak.put(new Order(), new int[4]));
    all.put(
        "a sawtooth",
        () -> {
          batch.add(new Order());
          batch.removeIf(order -> batch.size() > 64);
        });
    return all;
  }

  private static void leak(String name, Runnable action, Runnable mend, String... expected)
      throws IOException {
    check(
        name + " is caught",
        () -> {
          String failure = failureOf(() -> Leaks.assertNoGrowth(action));
          says(failure, expected);
          holds(!failure.contains("static field java.lang.invoke"), failure);
        });
    mend.run();
    Runnable mended =
        () -> {
          action.run();
          mend.run();
        };
    check(name + " passes when mended", () -> Leaks.assertNoGrowth(mended));
  }

  private static void produceTwoConsumeOne() {
    BACKLOG.add(new Order());
    BACKLOG.add(new Order());
    BACKLOG.remove();
  }

  private static void loadPlugin() {
    PLUGINS.add(PluginLoader.instantiate(new PluginLoader().define("shop.Request")));
  }

  private static void ignored() {
    LeakOptions options = LeakOptions.defaults().runs(60);
    Leaks.assertNoGrowth(
        () -> ORDERS.put(runs++, new Order()), options.ignoreField("scenarios.Growth", "ORDERS"));
  }

  private static void throwing() {
    ThrowingRunnable action =
        () -> {
          throw new IOException("disk full");
        };
    fails(IOException.class, "disk full", () -> Leaks.assertNoGrowth(action));
  }
}
