package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;
import static scenarios.oracle.Traces.shown;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import groovy.lang.GroovyClassLoader;
import groovy.lang.Script;
import io.heapstats.HeapGraph;
import io.heapstats.HeapStats;
import io.heapstats.LeakCause;
import io.heapstats.LeakSuspect;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** The first suspect of a graph names the place where memory piles up, and blames nobody. */
public final class Piles {
  private static final Map<Integer, Class<?>> CACHE = new HashMap<>();
  private static final List<Class<?>> SEEN = new ArrayList<>();
  static Object held;

  private Piles() {}

  static final class Order {
    final byte[] text = new byte[1000];
  }

  static final class Checkout {
    final Map<String, List<Order>> byCustomer = new HashMap<>();
    final Map<Integer, Order> pending = new LinkedHashMap<>();
  }

  static final class Registry {
    final Map<String, Object> beans = new ConcurrentHashMap<>();
  }

  static final class Client {
    final byte[] buffer = new byte[40_000];

    void evict(CountDownLatch closed) throws InterruptedException {
      closed.await();
      equal("buffer", buffer.length, 40_000);
    }
  }

  public static void main(String[] args) throws Exception {
    check("nothing stands out in an empty heap", Piles::empty);
    check("a bean's map is named, and not the registry", Piles::bean);
    check("a map of short lists is named, with what is in those", Piles::nested);
    check("two holders of many small loaders are named together", Piles::loaders);
    check("a cache that evicts is not told to have a bound", Piles::bounded);
    check("an executor's queue is named, and not its thread", Piles::queue);
    check("cancelled tasks are told from waiting ones", Piles::cancelled);
    check("one ThreadLocal over a pool is named", Piles::threadLocal);
    check(
        "many like threads are named, with where they wait",
        () -> threads(Thread::new, 400, "threads"));
    if (ThisJvm.RELEASE >= 21) {
      Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
      Object factory =
          Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
      check("so are virtual ones", () -> threads((ThreadFactory) factory, 500, "virtual threads"));
      check("a list in one of them is not blamed on all", () -> export((ThreadFactory) factory));
    }
    check("a script engine's cache of classes is named", Piles::scripts);
  }

  /** The first suspect, whose headline must have those parts. */
  private static LeakSuspect first(String... parts) throws Exception {
    try (HeapGraph graph = HeapStats.graph()) {
      equal(HeapStats.capabilities(), graph.engine(), ThisJvm.GRAPH_ENGINE);
      List<LeakSuspect> suspects = graph.suspects();
      String report = shown(graph.report());
      holds(!report.contains("leak") && !report.contains("Nothing stands out"), report);
      holds(
          suspects.stream().mapToLong(LeakSuspect::retainedBytes).sum() <= graph.totalBytes(),
          report);
      says(suspects.get(0).toString().split("\n", -1)[0], parts);
      return suspects.get(0);
    } finally {
      held = null;
    }
  }

  private static String fix(LeakSuspect suspect) {
    return suspect.trace().cause().map(LeakCause::fix).orElse("");
  }

  private static void empty() throws Exception {
    try (HeapGraph graph = HeapStats.graph()) {
      says(shown(graph.report()), "Nothing stands out", "These holders have");
    }
  }

  /** A checkout among the beans of a registry, which is itself deep in a framework. */
  private static Checkout checkout() {
    Registry registry = new Registry();
    for (int i = 0; i < 300; i++) {
      registry.beans.put("bean" + i, i % 2 == 0 ? new Checkout() : new Object());
    }
    held = registry;
    for (int i = 0; i < 6; i++) {
      held = i % 2 == 0 ? new Object[] {held} : new AtomicReference<>(held);
    }
    return (Checkout) registry.beans.get("bean42");
  }

  private static void fillPending(Checkout checkout) {
    for (int i = 0; i < 10_000; i++) {
      checkout.pending.put(i, new Order());
    }
  }

  private static void bean() throws Exception {
    fillPending(checkout());
    LeakSuspect first =
        first("Piles$Checkout.pending holds", "in 10,000 entries of scenarios.Piles$Order");
    equal(first, first.trace().field(), Optional.of("scenarios.Piles$Checkout.pending"));
    says(first.toString(), "more references", "Piles$Order   <- it piles up here");
    equal(first, fix(first), "");
  }

  private static void fillByCustomer(Checkout checkout) {
    for (int i = 0; i < 10_000; i++) {
      checkout.byCustomer.computeIfAbsent("c" + i / 4, key -> new ArrayList<>()).add(new Order());
    }
  }

  private static void nested() throws Exception {
    fillByCustomer(checkout());
    first(
        "Checkout.byCustomer holds",
        "in 2,500 entries",
        "10,000 instances of scenarios.Piles$Order");
  }

  private static void defineScripts() throws Exception {
    for (int i = 0; i < 700; i++) {
      Class<?> script = new PluginLoader().define("shop.Script");
      script.getField("held").set(null, new byte[40_000]);
      CACHE.put(i, script);
      SEEN.add(script);
    }
  }

  private static long liveBytes() {
    return HeapStats.snapshot().totalBytes();
  }

  private static void loaders() throws Exception {
    defineScripts();
    LeakSuspect first =
        first("Piles.CACHE", "Piles.SEEN", "together hold", "700 loaders", "PluginLoader");
    equal(first, first.trace().otherHolders().size(), 1);
    long before = liveBytes();
    CACHE.clear();
    SEEN.clear();
    equal(
        "megabytes freed, beside " + first,
        (before - liveBytes()) / 1_000_000,
        first.retainedBytes() / 1_000_000);
  }

  private static Map<Integer, Order> fullCache() {
    Map<Integer, Order> cache =
        new LinkedHashMap<Integer, Order>() {
          @Override
          protected boolean removeEldestEntry(Map.Entry<Integer, Order> eldest) {
            return size() > 8000;
          }
        };
    for (int i = 0; i < 9000; i++) {
      cache.put(i, new Order());
    }
    return cache;
  }

  private static void bounded() throws Exception {
    held = fullCache();
    says(fix(first("Piles.held holds", "8,000 entries")), "lower the size");
  }

  private static void stop(ExecutorService executor) throws InterruptedException {
    executor.shutdownNow();
    holds(executor.awaitTermination(1, TimeUnit.MINUTES), "it does not stop");
  }

  /** Only its thread leads to the executor, as to one that is deep in a framework. */
  private static WeakReference<ExecutorService> overloaded() {
    ExecutorService executor = Executors.newFixedThreadPool(1);
    for (int i = 0; i < 10_000; i++) {
      Order order = new Order();
      Future<?> unused =
          executor.submit(
              () -> {
                new CountDownLatch(1).await();
                return order;
              });
    }
    return new WeakReference<>(executor);
  }

  private static void queue() throws Exception {
    WeakReference<ExecutorService> executor = overloaded();
    LeakSuspect first = first("ThreadPoolExecutor.workQueue holds", "entries", "Piles$Order");
    stop(executor.get());
    says(fix(first), "CallerRunsPolicy");
  }

  private static void cancelled() throws Exception {
    for (boolean isCancelled : new boolean[] {true, false}) {
      ScheduledThreadPoolExecutor timeouts = new ScheduledThreadPoolExecutor(1);
      held = timeouts;
      for (int i = 0; i < 100_000; i++) {
        Future<?> timeout = timeouts.schedule(() -> {}, 1, TimeUnit.HOURS);
        holds(!isCancelled || timeout.cancel(false), "it has run");
      }
      LeakCause cause = first("Piles.held holds", "100,000 entries").trace().cause().get();
      stop(timeouts);
      equal(cause, cause.description().contains("are cancelled"), isCancelled);
      says(cause.fix(), "setRemoveOnCancelPolicy(true)");
    }
  }

  private static void threadLocal() throws Exception {
    JsonFactory json =
        JsonFactory.builder().recyclerPool(JsonRecyclerPools.threadLocalPool()).build();
    ExecutorService pool = Executors.newFixedThreadPool(100);
    for (int i = 0; i < 100; i++) {
      pool.submit(
              () -> {
                try (JsonParser parser =
                    json.createParser(
                        '"'
                            + String.join(
                                "",
                                Collections.nCopies(
                                    4000, "fifty letters, or so many that it makes no matter"))
                            + '"')) {
                  return parser.nextTextValue();
                }
              })
          .get();
    }
    first(
        "The ThreadLocal com.fasterxml.jackson",
        "on 100 threads",
        "softly",
        "100 instances of",
        "BufferRecycler");
    stop(pool);
  }

  private static void threads(ThreadFactory factory, int count, String kind) throws Exception {
    CountDownLatch closed = new CountDownLatch(1);
    List<WeakReference<Thread>> threads = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      threads.add(startClient(factory, "evictor-" + i, closed));
    }
    await(() -> threads.stream().allMatch(it -> it.get().getState() == Thread.State.WAITING));
    try {
      LeakSuspect first =
          first(count + " " + kind + " \"evictor-N\" that wait in scenarios.Piles$Client.evict");
      says(first.trace().cause().get().description(), "have not ended");
    } finally {
      closed.countDown();
      await(
          () ->
              threads.stream().map(WeakReference::get).allMatch(it -> it == null || !it.isAlive()));
    }
  }

  private static WeakReference<Thread> startClient(
      ThreadFactory factory, String name, CountDownLatch closed) {
    Client client = new Client();
    Thread thread =
        factory.newThread(
            () -> {
              try {
                client.evict(closed);
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
            });
    thread.setName(name);
    thread.start();
    return new WeakReference<>(thread);
  }

  private static void export(ThreadFactory factory) throws Exception {
    CountDownLatch done = new CountDownLatch(1);
    Thread thread =
        factory.newThread(
            () -> {
              List<Order> orders = new ArrayList<>();
              while (orders.size() < 10_000) {
                orders.add(new Order());
              }
              try {
                done.await();
              } catch (InterruptedException e) {
                throw new IllegalStateException(e);
              }
              equal("orders", orders.size(), 10_000);
            });
    thread.start();
    await(() -> thread.getState() == Thread.State.WAITING);
    try {
      first("A local variable", "10,000 entries of scenarios.Piles$Order");
    } finally {
      done.countDown();
      thread.join();
    }
  }

  private static void compileRules() throws Exception {
    GroovyClassLoader rules = new GroovyClassLoader();
    held = rules;
    for (int i = 0; i < 300; i++) {
      ((Script) PluginLoader.instantiate(rules.parseClass("1 + " + i))).run();
    }
  }

  private static void scripts() throws Exception {
    compileRules();
    LeakSuspect first = first("GroovyClassLoader.classCache", "300 entries", "300 loaders");
    says(first.toString(), "Piles.held");
  }
}
