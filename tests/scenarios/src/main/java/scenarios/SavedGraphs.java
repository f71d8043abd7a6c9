package scenarios;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.heapstats.Engine;
import io.heapstats.HeapGraph;
import io.heapstats.HeapObject;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.LeakRoot;
import io.heapstats.LeakTrace;
import io.heapstats.Waste;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import scenarios.fixture.ThisJvm;

/**
 * One heap as a live graph, as its files and as the JVM's own dump. It leaves the dump, and in
 * {@code retained} what the live graph says of each tenant.
 */
public final class SavedGraphs {
  private static final String SECRET = "hunter2-secret";
  private static final int ORDERS = 3000;
  private static final Map<String, Tenant> TENANTS = new ConcurrentHashMap<>();
  private static final Map<Object, Desk> DESKS = new HashMap<>();

  /** No tenant has these, as VisualVM does not count the gaps that older JDKs leave in them. */
  static final List<Line> WITH_GAPS = Arrays.asList(new Rush(), new Odd());

  private static final List<Class<?>> OWN =
      Arrays.asList(
          Tenant.class,
          Order.class,
          Line.class,
          Rush.class,
          Odd.class,
          Desk.class,
          Clerk.class,
          Shelf.class);

  private SavedGraphs() {}

  static final class Tenant {
    final String name;
    final List<Order> orders = new ArrayList<>();

    Tenant(String name, int count) {
      this.name = name;
      for (int i = 0; i < count; i++) {
        orders.add(new Order(i));
      }
    }
  }

  /** Each of its fields wastes in one way. */
  static final class Order {
    final Map<String, String> notes = new HashMap<>();
    final Set<Line> lines = new HashSet<>();
    final List<String> steps = new ArrayList<>(200);
    final Long total;
    final int[] counters = new int[64];
    final String country = new String("Liechtenstein".toCharArray());
    final long[] rates = {1, 2, 3, 4, 5};
    final char[] unique;

    Order(int number) {
      lines.add(new Line());
      steps.addAll(Arrays.asList("new", "paid", "sent"));
      total = 1000L + number;
      unique = (SECRET + System.identityHashCode(this) + "/" + System.nanoTime()).toCharArray();
    }
  }

  /** These three leave gaps between their fields, which each JDK fills in its own way. */
  static class Line {
    byte kind;
  }

  static class Rush extends Line {
    long due;
    short priority;
  }

  static final class Odd extends Rush {
    boolean isOdd;
    double weight;
    final Object self = this;
  }

  static final class Desk {}

  /** The JVM adds hidden fields to the superclasses of these two. */
  static final class Clerk extends Thread {
    @Override
    public void run() {
      Tenant local = new Tenant("on the stack", 10);
      while (local.orders.size() > 0) {
        LockSupport.park();
      }
    }
  }

  static final class Shelf extends ClassLoader {
    static final Shelf ONLY = new Shelf();
    final byte[] stock = new byte[5000];
  }

  public static void main(String[] args) throws Exception {
    TENANTS.put("north", new Tenant("North Ltd", ORDERS));
    TENANTS.put(
        "s\u00fcd-\u4e1c" + String.join("", Collections.nCopies(99, "x")),
        new Tenant("South Ltd", ORDERS / 2));
    Stream.of(-77, 1L << 40, new UUID(1, 2), TimeUnit.DAYS)
        .forEach(key -> DESKS.put(key, new Desk()));
    Clerk clerk = new Clerk();
    clerk.setName("clerk");
    clerk.setDaemon(true);
    clerk.start();
    Scenario.await(() -> clerk.getState() == Thread.State.WAITING && Shelf.ONLY.stock.length > 0);

    Path dump = Paths.get("heap.hprof");
    Path saved = Paths.get("saved.heapgraph");
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
        .dumpHeap(dump.toString(), true);
    HeapStats.saveGraph(saved);
    try (HeapGraph live = HeapStats.graph();
        HeapGraph ofDump = HeapGraph.read(dump);
        HeapGraph ofSaved = HeapGraph.read(saved)) {
      equal("the engine", live.engine(), ThisJvm.GRAPH_ENGINE);
      Files.write(
          Paths.get("retained"),
          map(live.instancesOf(Tenant.class.getName()), it -> "" + it.retainedBytes()));
      check("a saved graph is the live one", () -> isLike(ofSaved, live));
      check("a dump is the live graph", () -> isLike(ofDump, live));
      check("a dump tells its JVM", () -> tellsItsJvm(ofDump, live));
      check("a graph is written with no contents", () -> isWrittenWithNoContents(live, ofDump));
      check("objects lead to one another", () -> objectsLeadToOneAnother(ofDump));
      check("a dump has each waste", () -> hasEachWaste(ofDump, true));
      check(
          "a live graph has each waste", () -> hasEachWaste(live, live.engine() == Engine.DIRECT));
      check("a saved graph says that it has no contents", () -> hasEachWaste(ofSaved, false));
    }
    check("a dump shows keys on request", () -> showsKeys(HeapGraph.readWithKeys(dump)));
    check(
        "a graph file has no keys",
        () -> fails(IOException.class, "no contents", () -> HeapGraph.readWithKeys(saved)));
    if (ThisJvm.GRAPH_ENGINE == Engine.DIRECT) {
      check("a live graph shows keys on request", () -> showsKeys(HeapStats.graphWithKeys()));
    } else {
      check(
          "no keys are claimed",
          () -> fails(HeapStatsException.class, "DIRECT", HeapStats::graphWithKeys));
    }
    check(
        "a save that fails says why",
        () ->
            fails(
                IOException.class,
                "folder does not exist",
                () -> HeapStats.saveGraph(Paths.get("no", "graph"))));
  }

  private static <T> List<T> map(List<HeapObject> objects, Function<HeapObject, T> figure) {
    return objects.stream().map(figure).collect(Collectors.toList());
  }

  private static void isLike(HeapGraph graph, HeapGraph live) {
    for (Class<?> type : OWN) {
      List<HeapObject> expected = live.instancesOf(type.getName());
      holds(!expected.isEmpty(), "there is no " + type);
      List<HeapObject> found = graph.instancesOf(type.getName());
      equal("the count of " + type, found.size(), expected.size());
      equal("the size of " + type, found.get(0).bytes(), expected.get(0).bytes());
      // What a thread and a loader have of the JDK's changes as the program runs.
      if (type != Clerk.class && type != Shelf.class) {
        equal(
            "what each " + type + " retains",
            map(found, HeapObject::retainedBytes),
            map(expected, HeapObject::retainedBytes));
        equal(
            "what all " + type + " retain",
            graph.retainedBytesOf(type),
            live.retainedBytesOf(type.getName()));
      }
    }
    equal(
        "the first suspect",
        graph.suspects().get(0).trace().field(),
        live.suspects().get(0).trace().field());
    equal(
        "its size",
        graph.suspects().get(0).retainedBytes(),
        live.suspects().get(0).retainedBytes());
    equal(
        "the paths",
        wordsOf(graph.pathsTo(Order.class.getName()).get(0), graph),
        wordsOf(live.pathsTo(Order.class).get(0), live));
    LeakRoot stack = graph.instancesOf(Tenant.class.getName()).get(2).trace().root();
    holds(stack.toString().contains("Clerk.run, on thread \"clerk\""), stack);
    equal("the snapshot's total", graph.snapshot().totalBytes(), graph.profile().totalBytes());
    String tenant = Tenant.class.getName();
    equal(
        "the profile",
        graph.profile().bytesUnder(tenant, "orders"),
        live.profile().bytesUnder(tenant, "orders"));
    equal("the warnings", graph.warnings(), Collections.emptyList());
  }

  /** A portable graph ends each trace with its blind spots, which a dump does not have. */
  private static String wordsOf(LeakTrace trace, HeapGraph graph) {
    return trace.toString().replace(graph.blindSpots().orElse(""), "").trim();
  }

  private static void tellsItsJvm(HeapGraph dump, HeapGraph live) throws IOException {
    equal("the engine", dump.engine(), Engine.HEAP_DUMP);
    equal("the layout", dump.jvm().layout(), live.jvm().layout());
    equal("the version", dump.jvm().version(), System.getProperty("java.version"));
    dump.snapshot().writeTo(Paths.get("snapshot"));
    equal(
        "its snapshot",
        HeapSnapshot.read(Paths.get("snapshot")).totalBytes(),
        dump.snapshot().totalBytes());
    dump.profile().writeTo(Paths.get("profile"));
    equal("its profile", HeapProfile.read(Paths.get("profile")).engine(), Engine.HEAP_DUMP);
    fails(HeapStatsException.class, "interface", () -> dump.pathsTo(Runnable.class));
  }

  private static void isWrittenWithNoContents(HeapGraph live, HeapGraph dump) throws IOException {
    Path file = Paths.get("written.heapgraph");
    for (HeapGraph graph : Arrays.asList(live, dump)) {
      graph.writeTo(file);
      try (HeapGraph again = HeapGraph.read(file)) {
        isLike(again, live);
        equal("the total", again.totalBytes(), graph.totalBytes());
        hasEachWaste(again, graph == dump);
      }
    }
    holds(
        Files.size(file) < Files.size(Paths.get("heap.hprof")) / 10,
        "it has " + Files.size(file) + " bytes");
  }

  private static void objectsLeadToOneAnother(HeapGraph graph) {
    HeapObject tenant = graph.instancesOf("scenarios.SavedGraphs.Tenant").get(0);
    HeapObject list = tenant.retained().get(0);
    equal("its list", list.info().name(), "java.util.ArrayList");
    equal("who has that", list.referrers(), Collections.singletonList(tenant));
    equal(
        "how", list.referrers().get(0).via().get(), "field " + Tenant.class.getName() + ".orders");
    holds(tenant.references().contains(list), tenant.references());
    List<HeapObject> orders = list.retained().get(0).retained();
    equal("its orders", orders.stream().distinct().count(), ORDERS);
    equal(
        "the whole",
        graph.largest().stream().mapToLong(HeapObject::retainedBytes).sum(),
        graph.totalBytes());
    equal("by its id", graph.object(tenant.id()).get(), tenant);
    holds(!graph.object(graph.totalInstances() + 1).isPresent(), "an object past the last");
    holds(
        !tenant.name().isPresent() && !tenant.trace().toString().contains("north"), tenant.trace());
  }

  private static void hasEachWaste(HeapGraph graph, boolean hasContents) {
    long all = ORDERS + ORDERS / 2 + 10;
    Map<String, String> expected = new TreeMap<>();
    expected.put("notes", "EMPTY_COLLECTIONS " + all);
    expected.put("lines", "TINY_COLLECTIONS " + all);
    expected.put("steps", "OVERSIZED_COLLECTIONS " + all);
    expected.put("total", "BOXED_NUMBERS " + all);
    if (hasContents) {
      expected.put("counters", "ZERO_ARRAYS " + all);
      // The literal is the first string with that text.
      expected.put("country", "DUPLICATE_STRINGS " + all);
      expected.put("rates", "DUPLICATE_ARRAYS " + (all - 1));
    }
    Map<String, String> found = new TreeMap<>();
    for (Waste waste : graph.waste()) {
      String field = waste.holder().replace(Order.class.getName() + ".", "");
      if (!field.equals(waste.holder())) {
        found.merge(field, waste.kind() + " " + waste.count(), String::concat);
        equal("its trace's field", waste.trace().field().get(), waste.holder());
      }
      if (field.equals("counters")) {
        long each =
            graph.instancesOf(Order.class.getName()).get(0).references().stream()
                .filter(it -> it.info().name().equals("[I"))
                .mapToLong(HeapObject::bytes)
                .sum();
        equal("the bytes to gain", waste.bytes(), all * each);
      }
    }
    equal("the waste", found, expected);
    equal("whether it finds duplicates", graph.findsDuplicates(), hasContents);
  }

  private static void showsKeys(HeapGraph opened) throws IOException {
    try (HeapGraph graph = opened) {
      List<HeapObject> tenants = graph.instancesOf(Tenant.class.getName());
      String trace = tenants.get(0).trace().toString();
      holds(trace.contains("key \"north\", name \"North Ltd\""), trace);
      holds(graph.report().contains("North Ltd"), graph.report());
      equal(
          "a long key",
          tenants.get(1).key().get(),
          "s\u00fcd-\u4e1c" + String.join("", Collections.nCopies(59, "x")) + "...");
      equal(
          "other keys",
          graph.instancesOf(Desk.class.getName()).stream()
              .map(it -> it.key().orElse(""))
              .collect(Collectors.toSet()),
          DESKS.keySet().stream().map(Object::toString).collect(Collectors.toSet()));
      graph.writeTo(Paths.get("keyed.heapgraph"));
    }
    try (HeapGraph graph = HeapGraph.read(Paths.get("keyed.heapgraph"))) {
      holds(!graph.report().contains("North"), graph.report());
    }
    holds(
        !new String(Files.readAllBytes(Paths.get("keyed.heapgraph")), ISO_8859_1).contains(SECRET),
        "it has contents");
  }
}
