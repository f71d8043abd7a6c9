package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.Alert;
import io.heapstats.Engine;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Holding;
import io.heapstats.Incident;
import io.heapstats.Recording;
import java.io.IOException;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/**
 * Small leaks beside a large cache of the same classes, under a monitor that has too little memory
 * for a graph. The arguments are the kind of leak, and the quiet seconds before it begins.
 */
public final class Needles {
  private static final long MAX = Runtime.getRuntime().maxMemory();

  /** The cache is ten times the size of a leak at its alert. */
  private static final int CACHED = (int) (0.35 * MAX / 360);

  private static final Map<Long, Request> CACHE = new ConcurrentHashMap<>();
  private static final Map<Long, Request> IN_FLIGHT = new ConcurrentHashMap<>();
  private static final Map<Long, Request> BY_ID = new HashMap<>();
  private static final List<Request> AUDIT = new ArrayList<>();
  private static final List<Object> PLUGINS = new ArrayList<>();
  private static final List<Session> SESSIONS = new ArrayList<>();

  /**
   * With or without this library, this collector can go on for many minutes with a few kilobytes
   * from each full collection. A large array ends that.
   */
  private static final boolean CREEPS =
      ThisJvm.COLLECTOR.equals("Shenandoah") && ThisJvm.RELEASE == 17;

  private static long next = 1000;
  static volatile byte[] scratch;

  private Needles() {}

  static final class Request {
    final byte[] body = new byte[256];
  }

  static final class Session {
    final Queue<Request> history = new ConcurrentLinkedQueue<>();
  }

  /** Each with the calls of its leak in a second, and the holders that an alert must name. */
  public enum Kind {
    BESIDE_A_FIXED_CACHE(3000, "scenarios.Needles.IN_FLIGHT"),
    BESIDE_A_CHURNING_CACHE(3000, "scenarios.Needles.IN_FLIGHT"),
    TWO_AT_ONCE(2000, "scenarios.Needles.IN_FLIGHT", "scenarios.Needles.AUDIT"),
    IN_TWO_MAPS(3000, "scenarios.Needles.IN_FLIGHT", "scenarios.Needles.BY_ID"),
    IN_EACH_SESSION(3000, "scenarios.Needles$Session.history"),
    IN_A_LOCAL_VARIABLE(3000, "a local variable in scenarios.Needles.main"),
    OF_CLASSES(100, "scenarios.Needles.PLUGINS");

    private final int callsPerSecond;

    @SuppressWarnings("ImmutableEnumChecker") // Nothing changes it.
    private final List<String> holders;

    Kind(int callsPerSecond, String... holders) {
      this.callsPerSecond = callsPerSecond;
      this.holders = Arrays.asList(holders);
    }
  }

  private static void leak(Kind kind, List<Request> local) throws Exception {
    Long key = next++;
    if (kind == Kind.OF_CLASSES) {
      Class<?> type = new PluginLoader().define("shop.Plugin");
      type.getField("held").set(null, new byte[8000]);
      PLUGINS.add(PluginLoader.instantiate(type));
      return;
    }
    Request request = new Request();
    if (kind == Kind.IN_A_LOCAL_VARIABLE) {
      local.add(request);
    } else if (kind == Kind.IN_EACH_SESSION) {
      SESSIONS.get((int) (key % SESSIONS.size())).history.add(request);
    } else {
      IN_FLIGHT.put(key, request);
    }
    if (kind == Kind.IN_TWO_MAPS) {
      BY_ID.put(key, request);
    } else if (kind == Kind.TWO_AT_ONCE && key % 2 == 0) {
      AUDIT.add(new Request());
    }
  }

  private static void cache(long key) {
    CACHE.put(key, new Request());
  }

  /** Replaces the oldest entries, thirty times as fast as the leak adds any. */
  private static void churn() {
    for (long key = CACHED; ; key++) {
      try {
        CACHE.remove(key - CACHED);
        cache(key);
      } catch (OutOfMemoryError atTheEnd) {
        return;
      }
      if (key % 100 == 0) {
        LockSupport.parkNanos(1_000_000);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Kind kind = Kind.valueOf(args[0]);
    List<Request> local = new ArrayList<>();
    HeapMonitor.Builder builder = HeapMonitor.builder().recordTo(Paths.get("recording"));
    try (HeapMonitor monitor = builder.growthPeriod(Duration.ofSeconds(8)).start()) {
      LongStream.range(0, CACHED).forEach(Needles::cache);
      IntStream.range(0, 2000).forEach(i -> SESSIONS.add(new Session()));
      if (kind == Kind.BESIDE_A_CHURNING_CACHE) {
        daemon(Needles::churn);
      }
      Thread.sleep(1000 * Long.parseLong(args[1]));
      long start = System.nanoTime();
      long calls = 0;
      while (monitor.alerts().isEmpty()) {
        for (; calls < (System.nanoTime() - start) / 1e9 * kind.callsPerSecond; calls++) {
          leak(kind, local);
        }
        Thread.sleep(5);
      }
      List<io.heapstats.Growth> growing = monitor.growing();
      double minutes = calls / (60.0 * kind.callsPerSecond);
      Scenario.await(() -> monitor.alerts().size() >= kind.holders.size());
      checkAlerts(kind, monitor.alerts(), growing, minutes);
      try {
        while (true) {
          leak(kind, local);
          if (CREEPS && next % 1000 == 0) {
            scratch = new byte[1 << 20];
            scratch = null;
          }
        }
      } catch (OutOfMemoryError expected) {
        CACHE.clear();
      }
    }
    check("each incident names them first", () -> checkIncidents(kind));
    holds(local.isEmpty() == (kind != Kind.IN_A_LOCAL_VARIABLE), kind);
  }

  private static void checkAlerts(
      Kind kind, List<Alert> alerts, List<io.heapstats.Growth> growing, double minutes)
      throws IOException {
    List<Holding> held = HeapStats.profile().holdings();
    check(
        "a graph does not fit",
        () -> Scenario.fails(HeapStatsException.class, "memory.budget", HeapStats::graph));
    check(
        "each leak is one finding",
        () ->
            equal(
                growing,
                sorted(growing.stream().map(it -> it.name())),
                sorted(kind.holders.stream())));
    check(
        "each has an alert that names it, and nothing else",
        () -> {
          equal(alerts, alerts.size(), kind.holders.size());
          for (Alert alert : alerts) {
            equal(alert, alert.kind(), Alert.Kind.GROWTH);
            String holder = alert.holder().orElse(kind.holders.get(0));
            holds(kind.holders.contains(holder), alert);
            says(alert.headline(), holder.replaceFirst("^scenarios\\.", ""), " keeps growing, by ");
            holds(
                !alert.message().contains("CACHE") && !alert.message().contains("Needles.cache"),
                alert);
          }
        });
    check(
        "the rates are right",
        () -> {
          Predicate<Holding> leaks =
              it -> kind.holders.contains(it.name()) || it.name().endsWith("SESSIONS");
          double expected = held.stream().filter(leaks).mapToLong(Holding::bytes).sum() / minutes;
          double found = alerts.stream().mapToLong(it -> it.bytesPerMinute().getAsLong()).sum();
          holds(Math.abs(found / expected - 1) < 0.15, expected + " a minute, and " + alerts);
        });
    if (ThisJvm.HAS_SAMPLES) {
      check(
          "the first site is the leak's",
          () -> says(alerts.get(0).allocationSites().get(0).toString(), "Needles.leak"));
    }
  }

  private static List<String> sorted(Stream<String> names) {
    return names.sorted().collect(Collectors.toList());
  }

  private static void checkIncidents(Kind kind) throws IOException {
    Recording recording = Recording.read(Paths.get("recording"));
    holds(recording.incidents().stream().anyMatch(it -> !it.isProvisional()), recording);
    for (Incident incident : recording.incidents()) {
      equal(incident, incident.gaps(), Collections.emptyList());
      // One that is provisional has the monitor's latest profile, which may be of a cycle.
      Engine engine = incident.profile().get().engine();
      boolean mayBeOfCycle = incident.isProvisional() && ThisJvm.HAS_CONCURRENT_PROFILES;
      holds(engine == Engine.DIRECT || (mayBeOfCycle && engine == Engine.GC_HOOK), incident);
      holds(recording.profiles().contains(incident.profile().get()), incident);
      holds(kind.holders.contains(incident.growth().get().holdings().get(0).name()), incident);
      String first = incident.suspects().get(0).trace().toString();
      holds(kind.holders.stream().anyMatch(first::startsWith), incident);
      holds(!incident.toString().contains("static field scenarios.Needles.CACHE"), incident);
    }
  }
}
