package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import io.heapstats.web.DiagnosticsServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import scenarios.fixture.Churn;
import scenarios.fixture.Jni;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.Histogram;
import scenarios.oracle.Walks;

/** Uses all features at once, for as many seconds as its argument says, in a JVM under strain. */
public final class Soak {
  private static final Fixed[] FIXED = new Fixed[100_000];
  private static final Map<String, Long> ROUNDS = new ConcurrentHashMap<>();
  private static final Map<String, Long> LAST_ROUND = new ConcurrentHashMap<>();

  /** How many soaks share a core. Each pause is so many times as long. */
  private static final int CROWD = Integer.getInteger("crowd");

  private static final long HANG = CROWD * TimeUnit.MINUTES.toNanos(2);

  /** After each round, so many times its length. */
  private static final int REST = 10;

  private static final long MOST_REST = CROWD * TimeUnit.SECONDS.toNanos(5);
  private static final int FULL_PERCENT = Integer.getInteger("full", 80);

  /** The compilers' arenas and the collectors' tables come and go by about this much. */
  private static final long NOISE_BYTES = 16 << 20;

  private static final CountDownLatch LAST_CALL = new CountDownLatch(1);

  private static volatile long lastCall;
  private static volatile boolean isOver;

  private static volatile boolean isFilled;

  private Soak() {}

  static final class Fixed {}

  public static void main(String[] args) throws Exception {
    long millis = 1000 * Long.parseLong(args[0]);
    Arrays.setAll(FIXED, i -> new Fixed());
    URI page = DiagnosticsServer.start(0).uri();
    // Amid the pauses of a JVM that verifies itself, loading its classes would pass for a hang.
    useEndpoint(page);
    Churn.start();
    daemon(() -> fillAndEmpty(Math.min(10_000, millis / 8)));
    Thread virtual = daemon(() -> Churn.runVirtualThreads(() -> !isOver));
    useAllFeatures(page);

    check("all keep working and exact, and native memory is flat", () -> watch(millis));
    // An exit stops ZGC, and a debugger then waits for ever for a virtual thread that needs memory.
    isOver = true;
    virtual.join();
    Stress.exit();
  }

  private static void useAllFeatures(URI page) {
    for (SnapshotOptions options : Arrays.asList(SnapshotOptions.live(), SnapshotOptions.all())) {
      repeat("" + options, () -> verify(ThisJvm.snapshot(options)));
      repeat(
          options + " with references", () -> verify(ThisJvm.snapshot(options.withReferences())));
    }
    if (ThisJvm.HAS_HOOKS) {
      repeat("marked", () -> verify(HeapStats.snapshot(SnapshotOptions.marked())));
      Thread.setDefaultUncaughtExceptionHandler(Stress::abortUnlessExiting);
      HeapStats.onCollection(SnapshotOptions.marked().withReferences(), Soak::verify);
    }
    Queue<Scenario.Action> walks = new ArrayDeque<>(Walks.thatFind(FIXED).values());
    repeat(
        "walks",
        () -> {
          walks.element().run();
          walks.add(walks.remove());
        });
    repeat("trackers", () -> Stress.useTrackers(FIXED[0]));
    HeapMonitor.builder()
        .recordTo(Paths.get("recording"))
        .recordLimit(4 << 20)
        .interval(Duration.ofSeconds(2))
        .pauseBudget(20)
        .start();
    repeat("endpoint", () -> useEndpoint(page));
  }

  private static void repeat(String name, Scenario.Action action) {
    LAST_ROUND.put(name, System.nanoTime());
    Stress.repeat(
        () -> {
          long start = System.nanoTime();
          action.run();
          ROUNDS.merge(name, 1L, Long::sum);
          LAST_ROUND.put(name, System.nanoTime());
          // Else the application would hardly run between the pauses.
          long rest = Math.min(MOST_REST, REST * (System.nanoTime() - start));
          if (LAST_CALL.await(rest, TimeUnit.NANOSECONDS) && LAST_ROUND.get(name) > lastCall) {
            TimeUnit.NANOSECONDS.sleep(rest);
          }
        });
  }

  private static void verify(HeapSnapshot snapshot) {
    equal(snapshot.engine(), snapshot.instancesOf(Fixed.class), FIXED.length);
    Churn.verifyNames(snapshot);
  }

  private static void useEndpoint(URI page) throws IOException {
    for (String route :
        Arrays.asList("POST suspects", "POST snapshot", "GET status", "GET history")) {
      String[] parts = route.split(" ", 2);
      HttpURLConnection connection =
          (HttpURLConnection) page.resolve("api/" + parts[1]).toURL().openConnection();
      connection.setRequestMethod(parts[0]);
      connection.setRequestProperty("X-HeapStats", "1");
      boolean wasFilled = isFilled;
      int status = connection.getResponseCode();
      // On top of the ballast, a concurrent collector's garbage can leave no room for a whole
      // snapshot.
      boolean mayRefuse =
          route.equals("POST snapshot") && ThisJvm.IS_CONCURRENT && (wasFilled || isFilled);
      if (status != 200 && status != 429 && !(status == 503 && mayRefuse) && !Stress.isExiting()) {
        String cause = new Scanner(connection.getErrorStream(), "UTF-8").useDelimiter("\\A").next();
        throw new AssertionError(route + " gives " + status + ": " + cause);
      }
      connection.disconnect();
    }
  }

  private static void fillAndEmpty(long millis) throws InterruptedException {
    // What else is live takes about this much.
    long bytes = Runtime.getRuntime().maxMemory() / 100 * FULL_PERCENT - (48 << 20);
    List<byte[]> ballast = new ArrayList<>();
    while (true) {
      isFilled = true;
      while (ballast.size() < bytes / 8000) {
        ballast.add(new byte[8000]);
      }
      Churn.sleepBetweenPauses(millis);
      ballast.clear();
      // Until a collection has freed it, nothing tells the library that the ballast is garbage.
      System.gc();
      isFilled = false;
      Churn.sleepBetweenPauses(millis);
    }
  }

  private static void lookForHangs() throws Exception {
    for (Map.Entry<String, Long> last : LAST_ROUND.entrySet()) {
      if (System.nanoTime() - last.getValue() > HANG) {
        Files.write(Paths.get("threads"), Collections.singleton(Histogram.command("threadPrint")));
        throw new AssertionError(last.getKey() + " hangs; see the file threads");
      }
    }
    Thread.sleep(20);
  }

  /** Compares the least of the last quarter with the least of the second. */
  private static void watch(long millis) throws Exception {
    long[] least = new long[4];
    Arrays.fill(least, Long.MAX_VALUE);
    long start = System.nanoTime();
    for (long passed = 0; passed < millis; passed = (System.nanoTime() - start) / 1_000_000) {
      int quarter = (int) (4 * passed / millis);
      least[quarter] = Math.min(least[quarter], Jni.mallocBytes());
      lookForHangs();
    }
    // Each must end another round, or one that hung late would go unseen.
    lastCall = System.nanoTime();
    LAST_CALL.countDown();
    while (Collections.min(LAST_ROUND.values()) < lastCall) {
      lookForHangs();
    }
    Files.write(
        Paths.get("figures"),
        Arrays.asList("malloc " + Arrays.toString(least), "rounds " + ROUNDS));
    // A short run is all warm-up.
    holds(
        millis < 60_000 || least[3] - least[1] < NOISE_BYTES,
        "native memory grew: " + Arrays.toString(least));
  }
}
