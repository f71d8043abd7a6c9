package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;

import io.heapstats.Alert;
import io.heapstats.Engine;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.Recording;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.Shop;
import scenarios.fixture.ThisJvm;

/**
 * One leak in a busy H2 and Lucene application, under a monitor with its default settings. The
 * argument is the kind of leak.
 */
public final class Creep {
  private static final Map<Long, Order> ORDERS = new HashMap<>();
  private static final List<Runnable> LISTENERS = new ArrayList<>();
  private static final Queue<Order> BACKLOG = new ConcurrentLinkedQueue<>();
  private static final Map<Long, Object> CALLBACKS = new ConcurrentHashMap<>();
  private static final StringBuilder JOURNAL = new StringBuilder();
  private static final List<Object> PLUGINS = new ArrayList<>();
  private static final List<ByteBuffer> BUFFERS = new ArrayList<>();
  private static final Map<Long, Object> STRINGS = new HashMap<>();

  private static final String LINE =
      String.join("", Collections.nCopies(25, "one more line ...\n"));
  private static final long MAX = Runtime.getRuntime().maxMemory();

  /** It takes so many ticks to fill the heap. */
  private static final int TICKS = Integer.getInteger("ticks", 1500);

  private static long next;

  private Creep() {}

  static final class Order {
    final byte[] lines = new byte[300];
  }

  static final class Page {
    final long[] body = new long[60];

    final class Refresh implements Runnable {
      @Override
      public void run() {
        body[0]++;
      }
    }
  }

  /** Each with about the bytes that it leaks in one call, its holder, and where it allocates. */
  public enum Kind {
    MAP(400, Creep::takeOrder, "Creep.ORDERS", "Creep.takeOrder"),
    STRINGS(550, Creep::remember, "Creep.STRINGS", "Creep.remember"),
    LISTENERS(530, Creep::listen, "Creep.LISTENERS", "Creep.listen"),
    QUEUE(360, Creep::produce, "Creep.BACKLOG", "Creep.produce"),
    CAPTURE(600, Creep::callBack, "Creep.CALLBACKS", "Creep.callBack"),
    ARRAY(900, Creep::log, "Creep.JOURNAL", "Creep.log"),
    LOADERS(9000, Creep::plugIn, "Creep.PLUGINS", "Creep.plugIn"),
    DIRECT(20_000, Creep::buffer, "Creep.BUFFERS", "Direct buffers");

    private final int bytes;

    @SuppressWarnings("ImmutableEnumChecker") // A method reference has no state.
    private final Runnable leak;

    private final String holder;
    private final String site;

    Kind(int bytes, Runnable leak, String holder, String site) {
      this.bytes = bytes;
      this.leak = leak;
      this.holder = holder;
      this.site = site;
    }

    /** Whether each tick shows on the heap, and so soon brings a snapshot. */
    boolean isSmooth() {
      return this != ARRAY && this != DIRECT;
    }
  }

  private static void takeOrder() {
    ORDERS.put(next++, new Order());
  }

  private static void remember() {
    STRINGS.put(next++, LINE + next);
  }

  private static void listen() {
    LISTENERS.add(new Page().new Refresh());
  }

  private static void produce() {
    BACKLOG.add(new Order());
    BACKLOG.add(new Order());
    BACKLOG.remove();
  }

  private static void callBack() {
    Page page = new Page();
    CALLBACKS.put(next++, (Supplier<Long>) () -> page.body[0]);
  }

  private static void log() {
    JOURNAL.append(LINE);
  }

  private static void plugIn() {
    Class<?> type = new PluginLoader().define("shop.Request");
    try {
      type.getField("held").set(null, new long[1000]);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    PLUGINS.add(type);
  }

  private static void buffer() {
    BUFFERS.add(ByteBuffer.allocateDirect(20_000));
  }

  public static void main(String[] args) throws Exception {
    Kind kind = Kind.valueOf(args[0]);
    busyShop();
    List<Alert> alerts = new CopyOnWriteArrayList<>();
    // The leak stops at the alert, and a few snapshots later nothing is growing any more.
    CompletableFuture<HeapMonitor> started = new CompletableFuture<>();
    CompletableFuture<List<io.heapstats.Growth>> growingAtAlert = new CompletableFuture<>();
    Consumer<Alert> listener =
        alert -> {
          growingAtAlert.complete(started.join().growing());
          alerts.add(alert);
        };
    try (HeapMonitor monitor =
        HeapMonitor.builder().recordTo(Paths.get("recording")).onAlert(listener).start()) {
      started.complete(monitor);
      Instant seen = Instant.MIN;
      for (int tick = 0; alerts.isEmpty(); tick++) {
        // On a slow machine the leak is slow too, so that no time decides the outcome.
        while (kind.isSmooth()
            && tick % (TICKS / 20) == 0
            && !lastSnapshot(monitor).isAfter(seen)
            && alerts.isEmpty()) {
          Thread.sleep(100);
        }
        seen = tick % (TICKS / 20) == 0 ? lastSnapshot(monitor) : seen;
        for (long i = 0; i < MAX / TICKS / kind.bytes && tick < 0.8 * TICKS; i++) {
          kind.leak.run();
        }
        // An array that is about to double beyond the heap waits likewise, as no alert could
        // follow. So does a leak that has come to its end.
        if (JOURNAL.length() > MAX / 4 || tick >= TICKS) {
          Files.write(Paths.get("growing"), monitor.growing().toString().getBytes(UTF_8));
          await(() -> !alerts.isEmpty());
        }
        Thread.sleep(10);
      }
      check(
          "it says if it cannot see native memory",
          () ->
              equal(
                  monitor.limitations(),
                  monitor.limitations().toString().contains("native memory"),
                  !System.getProperty("os.name").equals("Linux")));
      check("the alert comes in time", () -> isInTime(kind, monitor));
      check(
          "it names the holder and the site",
          () -> names(kind, alerts.get(0), growingAtAlert.join()));
      check("it has them as fields", () -> hasFields(kind, alerts.get(0)));
      check(
          "its fields are recorded",
          () -> hasFields(kind, Recording.read(Paths.get("recording")).alerts().get(0)));
      check(
          "it is recorded",
          () ->
              equal(
                  "alert", Recording.read(Paths.get("recording")).alerts().get(0), alerts.get(0)));
    }
  }

  private static Instant lastSnapshot(HeapMonitor monitor) {
    List<HeapSnapshot> history = monitor.history();
    return history.isEmpty() ? Instant.MIN : history.get(history.size() - 1).takenAt();
  }

  static void busyShop() throws Exception {
    Shop shop = new Shop(20_000);
    daemon(
        () -> {
          while (true) {
            shop.serve();
            LockSupport.parkNanos(500_000);
          }
        });
  }

  private static void isInTime(Kind kind, HeapMonitor monitor) {
    long used =
        kind == Kind.DIRECT
            ? (long) kind.bytes * BUFFERS.size()
            : HeapStats.snapshot().totalBytes();
    holds(used < 0.8 * MAX, used + " of " + MAX);
    Engine expected =
        ThisJvm.HAS_HOOKS && !ThisJvm.COLLECTOR.matches("Parallel|Serial")
            ? Engine.GC_HOOK
            : ThisJvm.ENGINE;
    holds(monitor.history().stream().anyMatch(it -> it.engine() == expected), expected);
  }

  private static void hasFields(Kind kind, Alert alert) {
    equal("message", alert.message(), alert.headline() + "\n\n" + alert.evidence());
    holds(alert.bytesPerMinute().orElse(0) > 0, alert);
    equal(alert, alert.holder(), Optional.of("scenarios." + kind.holder));
    if (kind != Kind.DIRECT) {
      says(alert.evidence(), alert.className().get());
      equal(alert, alert.allocationSites().toString().contains(kind.site), ThisJvm.HAS_SAMPLES);
    }
  }

  private static void names(Kind kind, Alert alert, List<io.heapstats.Growth> growing)
      throws IOException {
    Alert.Kind expected = kind == Kind.DIRECT ? Alert.Kind.GROWTH_OUTSIDE_HEAP : Alert.Kind.GROWTH;
    equal(alert, alert.kind(), expected);
    says(alert.message(), kind.holder, " a minute");
    holds(!alert.message().matches("(?s).*org\\.(h2|apache\\.lucene).*"), alert);
    if (ThisJvm.HAS_SAMPLES || kind == Kind.DIRECT) {
      says(alert.message(), kind.site);
    }
    if (kind != Kind.DIRECT) {
      holds(
          growing.stream().anyMatch(it -> it.holders().toString().contains(kind.holder)), growing);
    }
  }
}
