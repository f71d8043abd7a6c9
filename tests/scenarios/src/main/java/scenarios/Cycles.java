package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;

import io.heapstats.CollectionInfo;
import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Scope;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.Histogram;

/** {@code marked()} and {@code onCollection}, beside the JVM's log in the file {@code gc.log}. */
public final class Cycles {
  private static final SnapshotOptions MARKED = SnapshotOptions.marked();
  private static final List<Object> HELD = new ArrayList<>();

  static Object garbage;

  private Cycles() {}

  static final class Young {}

  public static void main(String[] args) throws Exception {
    if (!ThisJvm.HAS_HOOKS) {
      check("without hooks each call says why", Cycles::refused);
      return;
    }
    check("marked asks for one cycle, concurrent where there is one", Cycles::requested);
    check("young objects are counted once, and their padding is not", Cycles::young);
    check("each whole collection gives one snapshot, and a young one none", Cycles::eachCollection);
    check("concurrent callers share a cycle", Cycles::shared);
    check("a slow or throwing listener holds up nothing", Cycles::slowListener);
    check("other engines and scopes are refused", Cycles::misuse);
  }

  private static void refused() {
    String reason = HeapStats.capabilities().whyNot(Feature.GC_HOOK_ENGINE).orElse("none");
    fails(HeapStatsException.class, reason, () -> HeapStats.snapshot(MARKED));
    fails(HeapStatsException.class, reason, () -> HeapStats.onCollection(snapshot -> {}));
  }

  private static CollectionInfo collection(HeapSnapshot snapshot) {
    equal(
        "kind",
        Arrays.asList(snapshot.scope(), snapshot.engine()),
        Arrays.asList(Scope.MARKED, Engine.GC_HOOK));
    return snapshot.collection().orElseThrow(AssertionError::new);
  }

  private static void awaitLogged(CollectionInfo collection, String words) throws Exception {
    String tag = ThisJvm.logTag(collection.id());
    await(
        () ->
            Files.readAllLines(Paths.get("gc.log")).stream()
                .anyMatch(
                    line ->
                        line.contains(tag)
                            && line.toLowerCase(Locale.ROOT)
                                .contains(words.toLowerCase(Locale.ROOT))));
  }

  private static void collect() throws Exception {
    ThisJvm.collect(() -> Histogram.command("gcRun"));
  }

  private static void requested() throws Exception {
    equal("latest at first", HeapStats.latest(), Optional.empty());
    HeapSnapshot snapshot = HeapStats.snapshot(MARKED);
    CollectionInfo collection = collection(snapshot);
    equal("collector", collection.collector(), ThisJvm.COLLECTOR);
    equal("latest", HeapStats.latest(), Optional.of(snapshot));
    boolean isConcurrent = ThisJvm.IS_CONCURRENT || ThisJvm.COLLECTOR.matches("G1|CMS");
    awaitLogged(
        collection,
        !isConcurrent
            ? "Full"
            : ThisJvm.COLLECTOR.equals("ZGC") ? collection.cause() : "Concurrent");
    equal("it paused", !snapshot.pause().isZero(), !isConcurrent);

    snapshot.writeTo(Paths.get("marked.heapstats"));
    equal(
        "read back",
        HeapSnapshot.read(Paths.get("marked.heapstats")).collection(),
        snapshot.collection());
  }

  private static void young() throws Exception {
    // The first rounds load classes, each of which has an int[] for a lock.
    for (int round = 0; round < 4; round++) {
      HELD.clear();
      collect();
      long before = HeapStats.snapshot(MARKED).instancesOf(int[].class);
      // More than the survivor space takes, so that some are promoted at once.
      Young[] young = new Young[300_000];
      Arrays.setAll(young, i -> new Young());
      for (int i = 0; i < 1000; i++) {
        HELD.add(new int[i]);
      }
      HELD.add(young);
      HeapSnapshot after = HeapStats.snapshot(MARKED);
      long[] counted = {after.instancesOf(Young.class), after.instancesOf(int[].class) - before};
      holds(counted[0] == 300_000 && (round < 2 || counted[1] == 1000), Arrays.toString(counted));
    }
    HELD.clear();
  }

  private static void eachCollection() throws Exception {
    BlockingQueue<HeapSnapshot> plain = new LinkedBlockingQueue<>();
    BlockingQueue<HeapSnapshot> detailed = new LinkedBlockingQueue<>();
    collect();
    try (Subscription first = HeapStats.onCollection(plain::add);
        Subscription second = HeapStats.onCollection(MARKED.withReferences(), detailed::add)) {
      long last = -1;
      for (int i = 0; i < 3; i++) {
        for (int kilobytes = 0; kilobytes < 100_000 && !ThisJvm.IS_CONCURRENT; kilobytes++) {
          garbage = new byte[1000];
        }
        collect();
        HeapSnapshot snapshot = plain.take();
        CollectionInfo collection = collection(snapshot);
        equal(
            "cause",
            collection.cause(),
            ThisJvm.RELEASE == 8 ? "System.gc()" : "Diagnostic Command");
        holds(collection.id() > last, collection);
        last = collection.id();
        HeapSnapshot same = detailed.take();
        equal("the other's", collection(same), collection);
        holds(snapshot.references().isEmpty() && !same.references().isEmpty(), "references");
      }
      equal("dropped", first.droppedCount() + second.droppedCount(), 0);
    }
  }

  private static void shared() throws Exception {
    Set<Long> cycles = ConcurrentHashMap.newKeySet();
    Semaphore go = new Semaphore(0);
    List<Thread> callers = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      callers.add(
          daemon(
              () -> {
                go.acquire();
                cycles.add(collection(HeapStats.snapshot(MARKED)).id());
              }));
    }
    go.release(callers.size());
    for (Thread caller : callers) {
      caller.join();
    }
    holds(cycles.size() < callers.size(), "each ran a cycle of its own");
  }

  private static void slowListener() throws Exception {
    AtomicInteger thrown = new AtomicInteger();
    AtomicInteger heard = new AtomicInteger();
    Semaphore gate = new Semaphore(0);
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> thrown.incrementAndGet());
    try (Subscription throwing = HeapStats.onCollection(snapshot -> holds(false, "thrown"));
        Subscription slow =
            HeapStats.onCollection(
                snapshot -> {
                  heard.incrementAndGet();
                  gate.acquireUninterruptibly();
                })) {
      for (int cycles = 1; cycles <= 20; cycles++) {
        collect();
        int expected = cycles;
        await(() -> thrown.get() == expected && heard.get() == 1);
      }
      // One is with the listener, and sixteen are queued.
      equal("dropped", slow.droppedCount(), 3);
      gate.release(100);
      await(() -> heard.get() == 17);
    }
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("heapstats")));
  }

  private static void misuse() {
    fails(
        HeapStatsException.class,
        "MARKED",
        () -> HeapStats.snapshot(MARKED.withEngine(Engine.DIRECT)));
    fails(
        IllegalArgumentException.class,
        "marked()",
        () -> HeapStats.onCollection(SnapshotOptions.all(), snapshot -> {}));
    if (!ThisJvm.IS_CONCURRENT) {
      fails(
          HeapStatsException.class,
          "marked()",
          () -> HeapStats.snapshot(SnapshotOptions.live().withEngine(Engine.GC_HOOK)));
    }
  }
}
