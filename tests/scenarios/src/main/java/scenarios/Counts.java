package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.fails;
import static scenarios.Scenario.holds;
import static scenarios.fixture.PluginLoader.instantiate;
import static scenarios.fixture.ThisJvm.snapshot;

import io.heapstats.ClassStats;
import io.heapstats.Engine;
import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.SnapshotDiff;
import io.heapstats.SnapshotOptions;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.file.Paths;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import scenarios.fixture.PluginLoader;
import scenarios.fixture.Population;
import scenarios.fixture.ThisJvm;
import scenarios.oracle.Histogram;

/** Snapshots of objects that the scenario has built, beside the JVM's histogram. */
public final class Counts {
  private static final SnapshotOptions LIVE = SnapshotOptions.live();
  private static final SnapshotOptions ALL = SnapshotOptions.all();
  private static final SnapshotOptions MARKED = SnapshotOptions.marked();
  private static final List<Object> HELD = new ArrayList<>();

  private static Population population;

  private Counts() {}

  public static void main(String[] args) throws Exception {
    population = new Population();
    check("capabilities name the engine", Counts::capabilities);
    check("LIVE counts what was built", () -> live(LIVE));
    check("LIVE counts the same with references", () -> live(LIVE.withReferences()));
    check("each scope and engine equals the histogram", Counts::equalsHistogram);
    check("ALL counts dead objects", Counts::dead);
    check("new array classes are counted", Counts::newArrayClasses);
    check("references equal what was built", Counts::references);
    check("subtypes are those of instanceof", Counts::subtypes);
    check("a diff and a file keep classes of one name apart", Counts::diffAndFile);
  }

  private static void capabilities() {
    boolean direct = ThisJvm.HAS_DIRECT;
    equal(HeapStats.capabilities(), HeapStats.capabilities().has(Feature.DIRECT_ENGINE), direct);
    equal("collector", snapshot(ALL).jvm().collector(), ThisJvm.COLLECTOR);
    if (!direct) {
      fails(
          HeapStatsException.class,
          ThisJvm.COLLECTOR.equals("ZGC") ? "ZGC" : "symbols",
          () -> HeapStats.snapshot(LIVE.withEngine(Engine.DIRECT)));
    }
  }

  private static void live(SnapshotOptions options) throws Exception {
    population.addDead();
    HeapSnapshot snapshot = snapshot(options);
    population.live.forEach((type, count) -> equal(type, snapshot.instancesOf(type), (long) count));
  }

  private static void equalsHistogram() throws Exception {
    List<String> names = new ArrayList<>(Arrays.asList("[Z", "[S", "[F", "[D"));
    population.live.keySet().forEach(type -> names.add(type.getName()));
    Histogram expected = new Histogram(Histogram.command("gcClassHistogram"));
    if (ThisJvm.HAS_HOOKS) {
      Histogram marked = new Histogram(HeapStats.snapshot(MARKED));
      names.forEach(name -> equal("MARKED: " + name, marked.of(name), expected.of(name)));
    }
    for (SnapshotOptions options : Arrays.asList(LIVE, ALL, ALL.withReferences())) {
      for (HeapSnapshot snapshot :
          Arrays.asList(
              snapshot(options), HeapStats.snapshot(options.withEngine(Engine.PORTABLE)))) {
        Histogram actual = new Histogram(snapshot);
        for (String name : options.equals(LIVE) ? names : names.subList(4, names.size())) {
          equal(
              options + " on " + snapshot.engine() + ": " + name,
              actual.of(name),
              expected.of(name));
        }
      }
    }
  }

  private static void dead() {
    Class<?> type = new PluginLoader().define("Dead");
    System.gc();
    for (int i = 0; i < 10; i++) {
      instantiate(type);
    }
    equal("dead objects", snapshot(ALL).instancesOf(type), ThisJvm.IS_CONCURRENT ? 0 : 10);
  }

  private static void newArrayClasses() {
    for (Engine engine : new TreeSet<>(Arrays.asList(ThisJvm.ENGINE, Engine.PORTABLE))) {
      // Few take one way, and many another.
      for (int classes : new int[] {1, ThisJvm.IS_THOROUGH ? 4200 : 200}) {
        PluginLoader loader = new PluginLoader();
        List<Object> arrays = new ArrayList<>();
        for (int i = 0; i < classes; i++) {
          Class<?> element = loader.define("Element" + i);
          for (int copy = 0; copy < 13; copy++) {
            arrays.add(Array.newInstance(element, 1));
          }
        }
        HeapSnapshot snapshot = HeapStats.snapshot(LIVE.withEngine(engine));
        long rows =
            snapshot.classes().stream()
                .filter(row -> row.name().startsWith("[LElement") && row.instances() == 13)
                .count();
        equal("array classes on " + engine, rows, classes);
        equal("their instances", snapshot.instancesOf(arrays.get(0).getClass()), 13);
      }
    }
  }

  interface HasConstants {
    Object FIRST = "";
    Object SECOND = "";
  }

  static final class Target {}

  static final class Holder {
    Object one;
    Object two;
  }

  /** The interface's fields shift the index by which JVMTI names the referent. */
  static final class WeakHolder extends WeakReference<Object> implements HasConstants {
    WeakHolder(Object referent) {
      super(referent);
    }
  }

  static final class SoftHolder extends SoftReference<Object> {
    SoftHolder(Object referent) {
      super(referent);
    }
  }

  static Target heldStatically = new Target();

  private static void references() {
    Target[] targets = new Target[5000];
    Arrays.setAll(targets, i -> i % 2 == 0 ? new Target() : null);
    Holder holder = new Holder();
    holder.one = holder.two = targets[0];
    HELD.addAll(
        Arrays.asList(targets, holder, new WeakHolder(targets[0]), new SoftHolder(targets[0])));

    for (SnapshotOptions options :
        Arrays.asList(
            ThisJvm.HAS_HOOKS ? MARKED : LIVE, LIVE, ALL, LIVE.withEngine(Engine.PORTABLE))) {
      HeapSnapshot snapshot = HeapStats.snapshot(options.withReferences());
      long size = snapshot.bytesOf(Target.class) / 2501;
      List<String> found = new ArrayList<>();
      snapshot.references().stream()
          .filter(row -> row.to().name().equals(Target.class.getName()))
          .forEach(
              row ->
                  found.add(
                      row.from().displayName().replaceAll(".*[.$]", "")
                          + " "
                          + row.count()
                          + " "
                          + row.bytes() / size));
      equal(
          options,
          new TreeSet<>(found).toString(),
          "[Class 1 1, Holder 2 2, SoftHolder 1 1, Target[] 2500 2500]");
    }
    equal("references that were not asked for", snapshot(LIVE).references().size(), 0);
  }

  private static void subtypes() {
    HeapSnapshot snapshot = snapshot(LIVE);
    List<Class<?>> bases =
        Arrays.asList(
            List.class,
            AbstractList.class,
            Number.class,
            Comparable.class,
            Object.class,
            Serializable.class,
            Cloneable.class,
            Object[].class,
            Object[][].class,
            Cloneable[].class,
            CharSequence[].class,
            int[].class,
            long[][].class,
            HasConstants.class);
    for (Class<?> base : bases) {
      long expected = 0;
      long unknown = 0;
      for (ClassStats row : snapshot.classes()) {
        try {
          expected +=
              base.isAssignableFrom(Class.forName(row.name(), false, Counts.class.getClassLoader()))
                  ? row.instances()
                  : 0;
        } catch (ClassNotFoundException hiddenOrOfAPlugin) {
          // Those are plain objects and arrays of them, but for a few of the JDK's lambdas.
          boolean isArray = row.name().startsWith("[");
          boolean matches =
              base == Object.class || (isArray && base.isAssignableFrom(Object[].class));
          expected += matches ? row.instances() : 0;
          unknown +=
              base == Serializable.class && row.name().contains("$$Lambda") ? row.instances() : 0;
        }
      }
      long actual = snapshot.instancesOfSubtypes(base);
      holds(
          actual >= expected && actual <= expected + unknown,
          base + ": " + actual + ", expected " + expected);
    }
    fails(
        IllegalArgumentException.class,
        "instancesOfSubtypes",
        () -> snapshot.instancesOf(List.class));
  }

  private static void diffAndFile() throws Exception {
    Class<?> shrinks = new PluginLoader().define("Same");
    Class<?> grows = new PluginLoader().define("Same");
    Object[] objects = {instantiate(shrinks), null, null};
    HELD.add(objects);
    HeapSnapshot before = snapshot(LIVE);
    Arrays.setAll(objects, i -> instantiate(grows));
    HeapSnapshot after = snapshot(LIVE);
    after.writeTo(Paths.get("after.heapstats"));
    HeapSnapshot read = HeapSnapshot.read(Paths.get("after.heapstats"));

    equal("the file", read, after);
    SnapshotDiff diff = read.since(before);
    equal(
        "changes",
        Arrays.asList(diff.instancesOf(shrinks), diff.instancesOf(grows), diff.instancesOf("Same")),
        Arrays.asList(-1L, 3L, 2L));
    equal("total", diff.totalBytes(), after.totalBytes() - before.totalBytes());
  }
}
