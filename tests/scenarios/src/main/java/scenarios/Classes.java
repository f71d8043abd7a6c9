package scenarios;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.fixture.PluginLoader.instantiate;

import io.heapstats.ClassInfo;
import io.heapstats.ClassTracker;
import io.heapstats.Engine;
import io.heapstats.HeapStats;
import io.heapstats.LoaderInfo;
import io.heapstats.LoaderStats;
import io.heapstats.ObjectTracker;
import io.heapstats.SnapshotOptions;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.ThisJvm;

/** What {@code ClassTracker} says of loaded classes and their loaders. */
public final class Classes {
  private static final List<Object> HELD = new ArrayList<>();
  private static boolean initialized;

  private Classes() {}

  public interface Service {}

  public interface Special extends Service {}

  public abstract static class Abstract implements Special {}

  public static class Concrete extends Abstract {}

  public static final class Deep extends Concrete {}

  public static final class Lazy implements Service {
    static {
      initialized = true;
    }
  }

  public static final class Broken implements Service {
    static final int FAILS = Integer.parseInt("");
  }

  public static void main(String[] args) throws Exception {
    HELD.add(new Deep());
    check("subclasses are concrete and initialized, at any depth", Classes::subclasses);
    check("no call runs a static initializer", Classes::initializesNothing);
    if (ThisJvm.IS_THOROUGH) {
      check(
          "thousands of subclasses are found, and counted once unloaded", Classes::manySubclasses);
    }
    check("loaded has unlinked, array and hidden classes, each once", Classes::loaded);
    check("ten copies of an application are told apart", Classes::loaders);
  }

  private static void subclasses() throws Exception {
    // This loads and links it.
    HELD.add(Lazy.class.getDeclaredFields());
    try {
      HELD.add(new Broken());
    } catch (ExceptionInInitializerError expected) {
      HELD.add(expected);
    }
    Set<Class<?>> expected = new HashSet<>(Arrays.asList(Concrete.class, Deep.class));
    equal("by class", new HashSet<>(ClassTracker.subclassesOf(Service.class)), expected);
    equal("by name", new HashSet<>(ClassTracker.subclassesOf(Abstract.class.getName())), expected);
    equal(
        "below", ClassTracker.subclassesOf(Concrete.class), Collections.singletonList(Deep.class));

    String unloaded = "java.util.concurrent.Exchanger";
    equal("of a class that is not loaded", ClassTracker.subclassesOf(unloaded).size(), 0);
    holds(
        ClassTracker.loaded().stream().noneMatch(info -> info.name().equals(unloaded)),
        "it was loaded");
  }

  private static void initializesNothing() {
    for (SnapshotOptions options :
        Arrays.asList(SnapshotOptions.live(), SnapshotOptions.all().withEngine(Engine.PORTABLE))) {
      equal("instances", HeapStats.snapshot(options.withReferences()).instancesOf(Lazy.class), 0);
    }
    equal("subclasses", ClassTracker.subclassesOf(Lazy.class).size(), 0);
    try (ObjectTracker tracker = ObjectTracker.open()) {
      tracker.track(Lazy.class, "lazy");
      equal("reachable", tracker.census().reachable().size(), 1);
    }
    holds(!initialized, "it was initialized");
    HELD.add(new Lazy());
    holds(
        initialized && ClassTracker.subclassesOf(Service.class).contains(Lazy.class),
        "it is listed now");
  }

  private static void manySubclasses() {
    holdSubclasses();
    equal("subclasses", ClassTracker.subclassesOf(Concrete.class).size(), 5001);
    HELD.clear();
    System.gc();
    long unloaded = ThisJvm.UNLOADS_CLASSES ? 5000 : 0;
    equal("left", ClassTracker.subclassesOf(Concrete.class).size(), 5001 - unloaded);
    equal("unloaded", ClassTracker.unloadedSubclassCount(Service.class.getName()), unloaded);
    equal("of another", ClassTracker.unloadedSubclassCount(Deep.class.getName()), 0);
  }

  private static void holdSubclasses() {
    PluginLoader loader = new PluginLoader();
    for (int i = 0; i < 5000; i++) {
      HELD.add(instantiate(loader.define("Sub" + i, Concrete.class)));
    }
  }

  private static void loaded() throws Exception {
    Class<?> unlinked = new PluginLoader().define("Unlinked");
    Runnable lambda = () -> {};
    List<Class<?>> types =
        Arrays.asList(
            unlinked,
            Array.newInstance(unlinked, 0).getClass(),
            lambda.getClass(),
            PluginLoader.defineHidden("Listed"),
            String.class,
            int[].class);
    List<ClassInfo> loaded = ClassTracker.loaded();
    for (Class<?> type : types) {
      List<LoaderInfo> found =
          loaded.stream()
              .filter(info -> info.name().equals(type.getName()))
              .map(ClassInfo::loader)
              .collect(toList());
      equal(type, found, Collections.singletonList(ClassTracker.loaderOf(type.getClassLoader())));
    }
    equal("ids", loaded.stream().map(ClassInfo::id).collect(toSet()).size(), loaded.size());
  }

  private static void loaders() {
    PluginLoader server = new PluginLoader();
    for (int version = 1; version <= 10; version++) {
      PluginLoader loader = new PluginLoader(server);
      Class<?> order = loader.define("shop.Order");
      loader.define("shop.Unused");
      ClassTracker.label(loader, "shop v" + version);
      for (int i = 0; i < version; i++) {
        HELD.add(instantiate(order));
      }
    }
    Optional<LoaderInfo> parent = Optional.of(ClassTracker.loaderOf(server));
    List<LoaderStats> copies =
        ThisJvm.snapshot(SnapshotOptions.live()).loaders().stream()
            .filter(loader -> loader.parent().equals(parent))
            .collect(toList());
    equal("copies", copies.size(), 10);
    for (int i = 0; i < 10; i++) {
      LoaderStats copy = copies.get(i);
      equal("name", copy.info().name(), "shop v" + (10 - i));
      equal(copy, Arrays.asList(copy.instances(), copy.classCount()), Arrays.asList(10L - i, 2L));
      holds(!copy.firstSeen().isBefore(copies.get(9).firstSeen()), copy);
    }
    equal(
        "without a snapshot",
        ClassTracker.loaders().stream().filter(loader -> loader.parent().equals(parent)).count(),
        10);

    HELD.clear();
    System.gc();
    long labelled =
        ClassTracker.unloaded().stream()
            .filter(info -> info.loader().name().equals("shop v7"))
            .count();
    equal("unloaded under their label", labelled, ThisJvm.UNLOADS_CLASSES ? 2 : 0);
  }
}
