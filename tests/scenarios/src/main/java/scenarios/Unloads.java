package scenarios;

import static java.util.stream.Collectors.toList;
import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.fixture.PluginLoader.instantiate;

import groovy.lang.GroovyShell;
import io.heapstats.ClassInfo;
import io.heapstats.ClassTracker;
import io.heapstats.SnapshotOptions;
import io.heapstats.Subscription;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.codehaus.groovy.runtime.InvokerHelper;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.UnloadLog;

/** {@code ClassTracker.unloaded()} beside the JVM's own log. */
public final class Unloads {
  private static final String GENERATIONAL = "-XX:ShenandoahGCMode=generational";
  private static final UnloadLog LOG = new UnloadLog();
  private static final List<Object> HELD = new ArrayList<>();

  private Unloads() {}

  public static void main(String[] args) throws Exception {
    check(
        "classes from before the start are reported, unloads from before are not", Unloads::start);
    check("10000 classes of 1000 loaders are those of the log", Unloads::manyLoaders);
    check("hidden classes and names outside ASCII are those of the log", Unloads::oddNames);
    check("an array class is reported once a snapshot has seen it", Unloads::arrays);
    check("listeners that throw or block take nothing from others", Unloads::listeners);
    check("stop ends the queue and start begins a new one", Unloads::restart);
    if (ThisJvm.IS_THOROUGH) {
      check("Groovy scripts are those of the log", Unloads::groovy);
    }
  }

  /** Drops what is held and collects. The result must equal the log's, with so many of a prefix. */
  private static List<ClassInfo> collect(String prefix, int expected) throws Exception {
    HELD.clear();
    collectAll();
    List<ClassInfo> unloaded = ClassTracker.unloaded();
    List<String> ours = unloaded.stream().map(ClassInfo::name).collect(toList());
    List<String> logged = LOG.next();
    for (List<String> names : Arrays.asList(ours, logged)) {
      names.removeIf(name -> name.startsWith("["));
      Collections.sort(names);
    }
    equal("unloaded", ours, logged);
    equal("distinct", new HashSet<>(unloaded).size(), unloaded.size());
    long matching = unloaded.stream().filter(info -> info.name().startsWith(prefix)).count();
    equal(prefix + " classes", matching, unloads(expected));
    return unloaded;
  }

  private static void collectAll() throws Exception {
    if (ManagementFactory.getRuntimeMXBean().getInputArguments().contains(GENERATIONAL)) {
      // A cycle that is just starting can end the wait, and the requested one then comes next.
      System.gc();
    }
    ThisJvm.collect(System::gc);
  }

  private static int unloads(int dropped) {
    return ThisJvm.UNLOADS_CLASSES ? dropped : 0;
  }

  private static void hold(String prefix, int classes) {
    PluginLoader loader = new PluginLoader();
    for (int i = 0; i < classes; i++) {
      Class<?> type = loader.define(prefix + i);
      // Every other one is never linked.
      HELD.add(i % 2 == 0 ? type : instantiate(type));
    }
  }

  private static void start() throws Exception {
    // A snapshot starts the class table, but no queue.
    hold("before.", 2);
    ThisJvm.snapshot(SnapshotOptions.all());
    List<Object> before = new ArrayList<>(HELD);
    hold("gone.", 2);
    HELD.retainAll(before);
    before.clear();
    collectAll();
    ClassTracker.start();
    LOG.next();
    equal("count", ClassTracker.unloadedCount(), 0);
    collect("before.", 2);
  }

  private static void manyLoaders() throws Exception {
    long count = ClassTracker.unloadedCount();
    for (int i = 0; i < 1000; i++) {
      hold("many.C", 10);
    }
    List<ClassInfo> unloaded = collect("many.", 10_000);
    equal("count", ClassTracker.unloadedCount() - count, unloaded.size());
    equal(
        "loaders",
        unloaded.stream()
            .filter(info -> info.name().startsWith("many."))
            .map(ClassInfo::loader)
            .distinct()
            .count(),
        unloads(1000));
    holds(
        Collections.disjoint(new HashSet<>(ClassTracker.loaded()), unloaded),
        "some are still loaded");
    equal("a second drain", ClassTracker.unloaded(), Collections.emptyList());
  }

  private static void oddNames() throws Exception {
    String odd = "odd.Größe日本\uD835\uDC9C";
    hold(odd, 2);
    collect(odd, 2);
    HELD.add(instantiate(PluginLoader.defineHidden("Hidden")));
    collect(HELD.get(0).getClass().getName(), 1);
  }

  private static void arrays() throws Exception {
    HELD.add(Array.newInstance(new PluginLoader().define("Element"), 1));
    ThisJvm.snapshot(SnapshotOptions.all());
    collect("[LElement;", 1);
  }

  private static void listeners() throws Exception {
    Set<String> heard = ConcurrentHashMap.newKeySet();
    AtomicInteger thrown = new AtomicInteger();
    CountDownLatch release = new CountDownLatch(1);
    Set<String> heardLate = ConcurrentHashMap.newKeySet();
    Thread.setDefaultUncaughtExceptionHandler((thread, e) -> thrown.incrementAndGet());
    try (Subscription throwing =
            ClassTracker.onUnload(info -> holds(!info.name().startsWith("heard."), info));
        Subscription blocking = ClassTracker.onUnload(info -> addAfter(release, heardLate, info));
        Subscription plain =
            ClassTracker.onUnload(info -> addAfter(new CountDownLatch(0), heard, info))) {
      for (int round = 0; round < 2; round++) {
        hold("heard." + round + "C", 50);
        collect("heard.", 50);
      }
      await(() -> heard.size() == unloads(100) && thrown.get() == unloads(100));
      release.countDown();
      await(() -> heardLate.equals(heard));
      equal("dropped", blocking.droppedCount(), 0);
    }
    await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("heapstats")));
  }

  private static void addAfter(CountDownLatch latch, Set<String> names, ClassInfo info) {
    try {
      latch.await();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    if (info.name().startsWith("heard.")) {
      names.add(info.name());
    }
  }

  private static void restart() throws Exception {
    hold("stopped.", 2);
    ClassTracker.stop();
    ClassTracker.stop();
    HELD.clear();
    collectAll();
    equal("after a stop", ClassTracker.unloaded(), Collections.emptyList());
    equal("count", ClassTracker.unloadedCount(), 0);
    LOG.next();
    hold("restarted.", 2);
    collect("restarted.", 2);
  }

  private static void groovy() throws Exception {
    for (int i = 0; i < 20; i++) {
      runScript(i);
    }
    // Groovy holds its scripts softly, and the fork's flags let those go after one collection.
    long scripts = 0;
    for (int i = 0; i < 3; i++) {
      Thread.sleep(2);
      scripts +=
          collect("none", 0).stream().filter(info -> info.name().matches("Script\\d+")).count();
    }
    holds(scripts > 0 || !ThisJvm.UNLOADS_CLASSES, "no script was unloaded");
  }

  private static void runScript(int number) throws Exception {
    GroovyShell shell = new GroovyShell();
    equal(
        "result",
        shell.evaluate("[1, 2].collect { it + " + number + " }.sum()"),
        (Object) (3 + 2 * number));
    for (Class<?> type : shell.getClassLoader().getLoadedClasses()) {
      InvokerHelper.removeClass(type);
    }
    shell.getClassLoader().close();
  }
}
