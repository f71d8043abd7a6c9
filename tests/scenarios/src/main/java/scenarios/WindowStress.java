package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.Feature;
import io.heapstats.HeapProfile;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import scenarios.fixture.BusyShop;
import scenarios.fixture.Churn;
import scenarios.fixture.Jni;
import scenarios.fixture.ThisJvm;

/**
 * Takes profiles beside cycles from two threads, for as many seconds as its argument says, while
 * the heap fills and empties, JNI pins arrays and full collections cut in. It exits while they go
 * on.
 */
public final class WindowStress {
  private static final long BYTES = 40 << 20;
  private static final AtomicInteger TAKEN = new AtomicInteger();
  private static final Map<String, Integer> GIVEN_UP = new ConcurrentHashMap<>();

  private WindowStress() {}

  public static void main(String[] args) throws Exception {
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(Long.parseLong(args[0]));
    BusyShop.fill(BYTES);
    // What is young may be lost in a pinned region, so only what is old stays exact.
    ThisJvm.collect(System::gc);
    long stock = HeapStats.profile().bytesUnder(BusyShop.NAME, "STOCK");
    BusyShop.start(200);
    daemon(() -> fillAndEmpty(end));
    daemon(WindowStress::pin);
    Stress.repeat(() -> BusyShop.resizeAfter(700).join());
    Thread virtual = daemon(() -> Churn.runVirtualThreads(() -> System.nanoTime() < end));
    Stress.repeat(() -> profile(stock));
    Stress.repeat(() -> profile(stock));
    Stress.repeat(() -> pause(stock));
    check(
        "a fixed structure is exact in every profile",
        () -> {
          Scenario.await(() -> System.nanoTime() > end);
          // On a slow machine the load may leave no room for any profile.
          BusyShop.slowDown();
          // One that has hung would never end another.
          int taken = TAKEN.get();
          Scenario.await(() -> TAKEN.get() > taken + 1);
          Files.write(
              Paths.get("figures"), Arrays.asList("taken " + taken, "given up " + GIVEN_UP));
          holds(HeapStats.capabilities().has(Feature.CONCURRENT_PROFILE), HeapStats.capabilities());
        });
    virtual.join();
    // So that the exit comes at any point of a trace.
    Thread.sleep(Math.floorMod(System.nanoTime(), 400L));
    Stress.exit();
  }

  private static void profile(long stock) {
    try {
      HeapProfile profile = ConcurrentProfiles.profile();
      equal("stock", profile.bytesUnder(BusyShop.NAME, "STOCK"), stock);
      TAKEN.incrementAndGet();
    } catch (HeapStatsException e) {
      if (!e.getMessage().startsWith("The profile was given up")) {
        throw e;
      }
      GIVEN_UP.merge(e.getMessage().split("\\.", -1)[0], 1, Integer::sum);
    }
  }

  private static void pause(long stock) throws InterruptedException {
    Thread.sleep(3000);
    equal("stock", HeapStats.profile().bytesUnder(BusyShop.NAME, "STOCK"), stock);
    Thread.sleep(4000);
    System.gc();
  }

  /** So full that young collections find no room for all that survives. */
  private static void fillAndEmpty(long end) throws InterruptedException {
    long percent = ThisJvm.IS_CONCURRENT ? 65 : 88;
    long bytes = Runtime.getRuntime().maxMemory() / 100 * percent - 2 * BYTES;
    List<byte[]> ballast = new ArrayList<>();
    while (System.nanoTime() < end) {
      Thread.sleep(4000);
      while (ballast.size() < bytes / 8000) {
        ballast.add(new byte[8000]);
      }
      Thread.sleep(2000);
      ballast.clear();
    }
  }

  private static void pin() throws InterruptedException {
    while (true) {
      Jni.pin(new byte[100], 5);
      Thread.sleep(30);
    }
  }
}
