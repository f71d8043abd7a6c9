package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Engine;
import io.heapstats.HeapProfile;
import io.heapstats.HeapStats;
import io.heapstats.Holding;
import io.heapstats.Scope;
import io.heapstats.SnapshotOptions;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import scenarios.fixture.BusyShop;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/**
 * Profiles beside a concurrent cycle, compared with those of a pause. The argument is how many are
 * taken under load.
 */
public final class ConcurrentProfiles {
  private static final long BYTES = 80 << 20;
  private static final ThreadLocal<byte[]> BUFFER = new ThreadLocal<>();
  private static final List<Object> PLUGINS = new ArrayList<>();
  private static final int VIRTUAL_THREADS = 2000;
  private static final CountDownLatch PARKED = new CountDownLatch(VIRTUAL_THREADS);

  private static volatile boolean isReleased;

  private ConcurrentProfiles() {}

  public static void main(String[] args) throws Exception {
    BusyShop.fill(BYTES);
    check("on a quiet heap each holding is that of a pause", ConcurrentProfiles::quiet);
    check(
        "under load nearly all is placed, and a leak tops the difference",
        () -> busy(Integer.parseInt(args[0])));
  }

  static HeapProfile profile() {
    HeapProfile profile = HeapStats.profile(SnapshotOptions.marked());
    equal("engine", profile.engine(), Engine.GC_HOOK);
    equal("scope", profile.scope(), Scope.MARKED);
    return profile;
  }

  private static void quiet() throws Exception {
    BUFFER.set(new byte[400_000]);
    for (int i = 0; i < 100; i++) {
      Class<?> type = new PluginLoader().define("quiet.Plugin");
      type.getField("held").set(null, new byte[5000]);
      PLUGINS.add(PluginLoader.instantiate(type));
    }
    List<Thread> threads = startVirtualThreads();
    // The first profile of each kind loads the library's own classes.
    large(HeapStats.profile());
    large(profile());

    Map<String, Long> paused = large(HeapStats.profile());
    Map<String, Long> concurrent = large(profile());
    equal("holdings", concurrent.keySet(), paused.keySet());
    holds(paused.size() >= 5, paused);
    paused.forEach(
        (name, bytes) ->
            holds(
                Math.abs(concurrent.get(name) - bytes) <= bytes / 100,
                concurrent + " is not " + paused));
    // G1 takes dead objects for live as long as young and old ones refer to each other.
    ThisJvm.collect(System::gc);
    long unplaced = profile().unplacedBytes();
    holds(unplaced < BYTES / 100, unplaced + " bytes are unplaced");
    isReleased = true;
    threads.forEach(LockSupport::unpark);
    for (Thread thread : threads) {
      thread.join();
    }
  }

  /** The holdings of the application, by their names. */
  private static Map<String, Long> large(HeapProfile profile) {
    return profile.holdings().stream()
        .filter(it -> it.bytes() > 300_000 && !it.name().contains("io.heapstats"))
        .filter(it -> it.name().contains("scenarios.") || it.bytes() > 1_500_000)
        .collect(Collectors.toMap(Holding::name, Holding::bytes));
  }

  private static List<Thread> startVirtualThreads() throws Exception {
    List<Thread> threads = new ArrayList<>();
    if (ThisJvm.RELEASE >= 21) {
      Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
      for (int i = 0; i < VIRTUAL_THREADS; i++) {
        threads.add((Thread) start.invoke(null, (Runnable) ConcurrentProfiles::holdLocally));
      }
      PARKED.await();
      ThisJvm.awaitRest();
    }
    return threads;
  }

  /**
   * It waits on no latch, whose queue would share the threads with the JDK's set of them. Their
   * stacks lead into that queue, and are followed later beside a cycle, so the shares could differ.
   */
  private static void holdLocally() {
    byte[] local = new byte[2000];
    PARKED.countDown();
    while (!isReleased) {
      LockSupport.park();
    }
    BUFFER.set(local);
  }

  private static void busy(int runs) throws Exception {
    long stock = HeapStats.profile().bytesUnder(BusyShop.NAME, "STOCK");
    BusyShop.start(Integer.getInteger("garbage", 200));
    List<String> figures = new ArrayList<>();
    long start = System.nanoTime();
    HeapProfile before = profile();
    long millis = (System.nanoTime() - start) / 1_000_000;
    int patchy = 0;
    for (int run = 0; run < runs; run++) {
      BusyShop.leak(before.totalBytes() / 50);
      // The resizes fall at all points of a profile in turn.
      Thread resizing = BusyShop.resizeAfter(millis * (2 * run + 1) / (2L * runs));
      HeapProfile now = profile();
      resizing.join();
      List<Holding> gains = now.since(before).holdings();
      figures.add(
          now.unplacedBytes()
              + " of "
              + now.totalBytes()
              + " in "
              + now.pause()
              + " "
              + gains.subList(0, 2));
      Files.write(Paths.get("figures"), figures);
      equal("a structure that only moves", now.bytesUnder(BusyShop.NAME, "STOCK"), stock);
      boolean isOnTop = gains.get(0).name().equals(BusyShop.NAME + ".LEAK");
      patchy += isOnTop && now.unplacedBytes() <= now.totalBytes() / 20 ? 0 : 1;
      before = now;
    }
    // A few runs cannot show that 19 of 20 are good, only that most are.
    holds(patchy <= (runs < 20 ? runs / 2 : runs / 20), figures);
  }
}
