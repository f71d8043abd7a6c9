package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Holding;
import io.heapstats.SnapshotOptions;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** Profiles, beside the snapshots and the retained sizes of the same heap. */
public final class Profiles {
  private static final String NAME = Profiles.class.getName();
  private static final ThreadLocal<List<byte[]>> BUFFERS = ThreadLocal.withInitial(ArrayList::new);

  static Object first;
  static Object second;

  private Profiles() {}

  static final class Order {
    final long[] prices = new long[10];
  }

  static final class Node {
    Node left;
    Node right;
    final Order order = new Order();
  }

  static class Base {
    final List<Order> history = new ArrayList<>();
  }

  static final class Session extends Base {}

  public static void main(String[] args) throws Exception {
    check("a field has what it retains", Profiles::unshared);
    check("a shared object counts once, and on the same path each time", Profiles::shared);
    check("a change is put down to the field that has caused it", Profiles::changes);
    check("a local variable, a thread-local and a soft reference are named", Profiles::roots);
    check("a leaked loader's classes count towards its holder", Profiles::loaders);
    check("a file has all of it", Profiles::files);
    check("what cannot be done is refused", Profiles::refusals);
    if (ThisJvm.GRAPH_ENGINE == Engine.DIRECT) {
      check("the totals are those of a live snapshot", Profiles::totals);
    }
  }

  private static HeapProfile profile() {
    HeapProfile profile = HeapStats.profile();
    equal(HeapStats.capabilities(), profile.engine(), ThisJvm.GRAPH_ENGINE);
    boolean seesAll = profile.engine() == Engine.DIRECT && ThisJvm.HAS_SYMBOLS;
    equal(profile.blindSpots(), profile.blindSpots().isPresent(), !seesAll);
    equal("unplaced bytes", profile.unplacedBytes(), 0);
    return profile;
  }

  private static Holding top(List<Holding> holdings, String name) {
    equal(holdings.stream().limit(3).collect(Collectors.toList()), holdings.get(0).name(), name);
    return holdings.get(0);
  }

  private static <M extends Map<Object, Order>> M orders(M map, int count) {
    IntStream.range(0, count).forEach(i -> map.put("order " + i, new Order()));
    return map;
  }

  private static Node tree(int depth) {
    Node node = new Node();
    node.left = depth > 0 ? tree(depth - 1) : null;
    node.right = depth > 0 ? tree(depth - 1) : null;
    return node;
  }

  private static Node list(int length) {
    Node head = null;
    for (int i = 0; i < length; i++) {
      Node node = new Node();
      node.right = head;
      head = node;
    }
    return head;
  }

  @SuppressWarnings("JdkObsolete") // Users have linked lists.
  private static void unshared() {
    List<Supplier<Object>> structures =
        Arrays.asList(
            () -> orders(new ConcurrentHashMap<>(), 30_000),
            () -> orders(new TreeMap<>(), 30_000),
            () ->
                Stream.generate(Order::new)
                    .limit(40_000)
                    .collect(Collectors.toCollection(LinkedList::new)),
            () -> tree(14),
            () -> list(40_000));
    for (Supplier<Object> structure : structures) {
      first = structure.get();
      second = new Order[] {new Order(), new Order()};
      HeapProfile profile = profile();
      long retained = HeapStats.retainedBytes(first);
      equal(first.getClass(), profile.bytesUnder(NAME, "first"), retained);
      equal("second", profile.bytesUnder(NAME, "second"), HeapStats.retainedBytes(second));
      equal("no field", profile.bytesUnder(NAME, "third"), 0);
      equal(profile, top(profile.holdings(), NAME + ".first").bytes(), retained);
    }
    long each = HeapStats.retainedBytes(new Order());
    equal("orders", profile().bytesUnder(Node.class.getName(), "order"), 40_000 * each);
    first = second = null;
  }

  private static void shared() {
    first = orders(new HashMap<>(), 60_000);
    second = new HashMap<>((Map<?, ?>) first);
    HeapProfile earlier = profile();
    HeapProfile later = profile();
    long both = later.bytesUnder(NAME, "first") + later.bytesUnder(NAME, "second");
    equal("first", later.bytesUnder(NAME, "first"), earlier.bytesUnder(NAME, "first"));
    holds(
        later.since(earlier).holdings().stream().allMatch(it -> Math.abs(it.bytes()) < 50_000),
        later.since(earlier));
    long own = HeapStats.retainedBytes(second);
    second = null;
    equal("both", both, HeapStats.retainedBytes(first) + own);
    first = null;
  }

  private static void fill(List<Session> sessions, int count, int orders) {
    while (sessions.size() < count) {
      sessions.add(new Session());
    }
    for (Session session : sessions) {
      while (session.history.size() < orders) {
        session.history.add(new Order());
      }
    }
  }

  private static void changes() {
    List<Session> sessions = new ArrayList<>();
    first = sessions;
    fill(sessions, 100, 200);
    HeapProfile few = profile();
    fill(sessions, 300, 200);
    HeapProfile many = profile();
    fill(sessions, 300, 250);
    HeapProfile longer = profile();

    Holding more = top(many.since(few).holdings(), NAME + ".first");
    equal(more, more.bytes(), many.since(few).bytesUnder(NAME, "first"));
    Holding history = top(longer.since(many).holdings(), Base.class.getName() + ".history");
    equal(
        history,
        history.bytes(),
        longer.since(many).bytesUnder(Session.class.getName(), "history"));
    equal(history, history.instances(), 2 * 300 * 50);
    equal(history, history.trace().field(), history.field());
    says(history.toString(), "Profiles$Base.history");
    says(
        history.trace().toString(),
        "Profiles.first",
        "ArrayList element: scenarios.Profiles$Order");
    List<Holding> backwards = many.since(longer).holdings();
    equal(backwards, backwards.get(backwards.size() - 1).bytes(), -history.bytes());
    first = null;
  }

  private static void roots() {
    List<Order> local = Stream.generate(Order::new).limit(50_000).collect(Collectors.toList());
    IntStream.range(0, 4000).forEach(i -> BUFFERS.get().add(new byte[1000]));
    // The soft reference comes first in the walk, and must still get only what nothing else holds.
    first = new SoftReference<>(new Object[] {local, new byte[3_000_000]});
    List<Holding> holdings = profile().holdings();
    equal(
        holdings.subList(0, 4),
        holdings.stream().limit(3).map(Holding::name).collect(Collectors.toList()),
        Arrays.asList(
            "a local variable in " + NAME + ".roots", NAME + ".BUFFERS", NAME + ".first"));
    says(holdings.get(2).trace().toString(), "soft reference");
    equal("orders", local.size(), 50_000);
    BUFFERS.remove();
    first = null;
  }

  private static void keepPlugins(int count) throws Exception {
    List<Object> plugins = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Class<?> type = new PluginLoader().define("shop.Script" + i);
      type.getField("held").set(null, new byte[20_000]);
      plugins.add(PluginLoader.instantiate(type));
    }
    first = plugins;
  }

  private static void loaders() throws Exception {
    keepPlugins(200);
    Holding plugins = top(profile().holdings(), NAME + ".first");
    holds(plugins.bytes() > 200 * 20_000, plugins);
    says(plugins.trace().toString(), "its class", "its loader: " + PluginLoader.class.getName());
    first = null;
  }

  private static void files() throws IOException {
    HeapProfile profile = profile();
    Path file = Paths.get("profile.heapstats");
    profile.writeTo(file);
    HeapProfile read = HeapProfile.read(file);
    equal("profile", read, profile);
    equal("holdings", read.holdings(), profile.holdings());
    equal("change", read.since(profile).holdings(), Collections.emptyList());
    equal("sum", read.holdings().stream().mapToLong(Holding::bytes).sum(), read.totalBytes());
    fails(IOException.class, "HeapProfile.read", () -> HeapSnapshot.read(file));
  }

  private static void refusals() {
    fails(
        IllegalArgumentException.class, "garbage", () -> HeapStats.profile(SnapshotOptions.all()));
    if (!ThisJvm.HAS_CONCURRENT_PROFILES) {
      String reason = HeapStats.capabilities().whyNot(Feature.CONCURRENT_PROFILE).orElse("none");
      fails(HeapStatsException.class, reason, () -> HeapStats.profile(SnapshotOptions.marked()));
    }
  }

  /** Where the JVM's own threads are still busy, the two snapshots differ and say nothing. */
  private static void totals() {
    first =
        Arrays.asList(orders(new HashMap<>(), 30_000), list(30_000), new SoftReference<>(tree(5)));
    long[] totals = new long[6];
    do {
      snapshotInto(totals, 0);
      profileInto(totals);
      snapshotInto(totals, 4);
    } while (totals[0] != totals[4] || totals[1] != totals[5]);
    // JVMTI hides the empty object with which JDK 8 marks a deleted JNI reference.
    int hidden = ThisJvm.RELEASE == 8 && ThisJvm.ENGINE == Engine.PORTABLE ? 1 : 0;
    if (ThisJvm.HAS_SYMBOLS || ThisJvm.IS_CONCURRENT) {
      equal("instances", totals[2], totals[0] + hidden);
      equal("bytes", totals[3], totals[1] + 16L * hidden);
    } else {
      // Two arguments of native methods, and what is left of the reserve of JDK 8 and 11.
      long outOfSight = totals[0] - totals[2];
      holds(outOfSight >= 2 && outOfSight <= (ThisJvm.RELEASE <= 11 ? 57 : 2), outOfSight);
    }
    first = null;
  }

  private static void snapshotInto(long[] totals, int at) {
    HeapSnapshot snapshot = HeapStats.snapshot();
    totals[at] = snapshot.totalInstances();
    totals[at + 1] = snapshot.totalBytes();
  }

  private static void profileInto(long[] totals) {
    HeapProfile profile = HeapStats.profile();
    totals[2] = profile.totalInstances();
    totals[3] = profile.totalBytes();
  }
}
