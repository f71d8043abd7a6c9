package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.failureOf;
import static scenarios.oracle.Traces.says;
import static scenarios.oracle.Traces.shown;

import io.heapstats.ClassTracker;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.LeakOptions;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import io.heapstats.Leaks;
import io.heapstats.LoaderInfo;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.Histogram;

/** A graph's sizes, suspects and paths. The oracle is what a collection frees. */
public final class Graphs {
  private static final int NODES = 2_000;

  static Object first;
  static Object second;

  private Graphs() {}

  static final class Node {
    Node left;
    Node right;
  }

  static final class Order {
    final long[] prices = new long[10];
  }

  static final class Shop {
    final Map<Integer, Order> cache = new HashMap<>();
  }

  public static void main(String[] args) throws Exception {
    check("retained bytes are what a collection frees", Graphs::sharedAndCyclic);
    check("the suspect is where memory piles up, and like paths are merged", Graphs::suspects);
    check("a loader has its path and its size", Graphs::loader);
    if (ThisJvm.UNLOADS_CLASSES) {
      check("an open graph keeps the names of a class that is unloaded", Graphs::unloaded);
    }
    check("a long chain gives a short trace", Graphs::chain);
    check("a closed graph says so", Graphs::closed);
  }

  private static HeapGraph graph() {
    HeapGraph graph = HeapStats.graph();
    equal(HeapStats.capabilities(), graph.engine(), ThisJvm.GRAPH_ENGINE);
    return graph;
  }

  private static long nodeBytes() throws Exception {
    return new Histogram(Histogram.command("gcClassHistogram")).of(Node.class.getName()).get(1);
  }

  private static void sharedAndCyclic() throws Exception {
    for (int seed = 0; seed < 3; seed++) {
      tangle(new Random(seed));
      long retained = HeapStats.retainedBytes(first);
      long before = nodeBytes();
      try (HeapGraph graph = graph()) {
        equal("all nodes", graph.retainedBytesOf(Node.class), before);
      }
      Leaks.assertRetainsAtMost(first, retained);
      says(failureOf(() -> Leaks.assertRetainsAtMost(first, retained - 1)), "Graphs.first");
      first = null;
      long after = nodeBytes();
      holds(after > 0 && retained > 1000, "the tangle shares nothing, or all");
      equal("retained with seed " + seed, retained, before - after);
    }
    second = null;
  }

  /** Two random halves. The first also points into the second. */
  private static void tangle(Random random) {
    Node[] nodes = new Node[NODES];
    Arrays.setAll(nodes, i -> new Node());
    for (int i = 0; i < NODES; i++) {
      int from = i < NODES / 2 ? 0 : NODES / 2;
      nodes[i].left = nodes[from + random.nextInt(NODES / 2)];
      nodes[i].right = nodes[from + random.nextInt(NODES - from)];
    }
    first = nodes[0];
    second = nodes[NODES - 1];
  }

  private static void fillShop() {
    Shop shop = new Shop();
    for (int i = 0; i < 100_000; i++) {
      shop.cache.put(i, new Order());
    }
    first = shop;
    second = new Order[] {new Order(), new Order()};
  }

  private static void suspects() throws Exception {
    fillShop();
    try (HeapGraph graph = graph()) {
      LeakSuspect top = graph.suspects().get(0);
      says(shown(top), "Graphs.first", "Graphs$Shop.cache", "long[]");
      holds(top.retainedBytes() > graph.retainedBytesOf(Order.class), top);
      List<LeakTrace> paths = graph.pathsTo(Order.class);
      equal(shown(paths), paths.size(), 2);
      equal(paths, paths.get(0).count(), 100_000);
      equal(paths, paths.get(1).count(), 2);
      equal(
          paths,
          paths.get(0).retainedBytes() + paths.get(1).retainedBytes(),
          graph.retainedBytesOf(Order.class));
    }
    first = second = null;
  }

  private static LoaderInfo keepPlugin() throws Exception {
    PluginLoader loader = new PluginLoader();
    Class<?> type = loader.define("shop.Plugin");
    type.getField("held").set(null, new byte[1_000_000]);
    first = PluginLoader.instantiate(type);
    return ClassTracker.loaderOf(loader);
  }

  private static void loader() throws Exception {
    LoaderInfo loader = keepPlugin();
    try (HeapGraph graph = graph()) {
      says(shown(graph.pathsTo(loader).get(0)), "Graphs.first", "its class", "its loader");
      equal("megabytes", graph.retainedBytesOf(loader) / 1_000_000, 1);
    }
    first = null;
  }

  private static WeakReference<Class<?>> keepOrderInPlugin() throws Exception {
    Class<?> plugin = new PluginLoader().define("shop.Fleeting");
    plugin.getField("held").set(null, new Order());
    first = plugin;
    return new WeakReference<>(plugin);
  }

  private static void unloaded() throws Exception {
    WeakReference<Class<?>> plugin = keepOrderInPlugin();
    try (HeapGraph graph = graph()) {
      first = null;
      Leaks.assertCollected(plugin, LeakOptions.defaults().within(Duration.ofMinutes(1)));
      // It makes the class table forget what has been unloaded.
      HeapStats.snapshot();
      says(shown(graph.pathsTo(Order.class)), "static field shop.Fleeting.held");
    }
  }

  private static WeakReference<Node> link(int length) {
    Node end = new Node();
    first = end;
    for (int i = 1; i < length; i++) {
      Node node = new Node();
      if (i % 3 == 0) {
        node.left = (Node) first;
      } else {
        node.right = (Node) first;
      }
      first = node;
    }
    return new WeakReference<>(end);
  }

  private static void chain() throws Exception {
    WeakReference<Node> end = link(500_000);
    String trace = shown(Leaks.explain(end).get());
    holds(trace.split("\n", -1).length <= 30, trace);
    says(trace, "Graphs.first");
    equal("chain", HeapStats.retainedBytes(first), 500_000 * HeapStats.retainedBytes(new Node()));
    first = null;
  }

  private static void closed() {
    HeapGraph graph = graph();
    graph.close();
    graph.close();
    fails(IllegalStateException.class, "closed", graph::suspects);
  }
}
