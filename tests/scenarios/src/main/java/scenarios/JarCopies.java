package scenarios;

import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.ClassTracker;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import scenarios.fixture.PluginLoader;

/** Several applications in one JVM, each with its own copy of the jar. */
public final class JarCopies {
  private JarCopies() {}

  public static void main(String[] args) throws Exception {
    check("copies are collected, the first too, and share one core", JarCopies::dropped);
    check("one copy's drain or stop takes nothing from another", JarCopies::independent);
  }

  private static URLClassLoader copy() throws ClassNotFoundException {
    URL[] jars = {jarOf(HeapStats.class), jarOf(Class.forName("com.google.flatbuffers.Table"))};
    return new URLClassLoader(jars, null);
  }

  private static URL jarOf(Class<?> type) {
    return type.getProtectionDomain().getCodeSource().getLocation();
  }

  private static Object call(ClassLoader copy, Class<?> type, String method) throws Exception {
    return copy.loadClass(type.getName()).getMethod(method).invoke(null);
  }

  private static WeakReference<?> useCopy() throws Exception {
    try (URLClassLoader copy = copy()) {
      call(copy, ClassTracker.class, "start");
      equal("engine", call(copy, HeapStats.class, "snapshot").toString().contains("DIRECT"), true);
      return new WeakReference<>(copy);
    }
  }

  private static void dropped() throws Exception {
    List<WeakReference<?>> copies = new ArrayList<>();
    for (int i = 0; i < 10; i++) {
      copies.add(useCopy());
      System.gc();
    }
    // JDK 8 finalizes a loader's libraries first.
    System.runFinalization();
    System.gc();
    for (int i = 0; i < copies.size(); i++) {
      equal("copy " + i, copies.get(i).get(), null);
    }
    // A second core would know nothing of this snapshot.
    HeapSnapshot ours = HeapStats.snapshot();
    try (URLClassLoader copy = copy()) {
      call(copy, HeapStats.class, "capabilities");
      equal(
          "a copy's latest",
          call(copy, HeapStats.class, "latest").toString(),
          Optional.of(ours).toString());
    }
  }

  private static void independent() throws Exception {
    try (URLClassLoader drains = copy();
        URLClassLoader stops = copy()) {
      ClassTracker.start();
      call(drains, ClassTracker.class, "start");
      call(stops, ClassTracker.class, "start");
      new PluginLoader().define("Shared");
      System.gc();
      call(stops, ClassTracker.class, "stop");
      equal(
          "drained",
          call(drains, ClassTracker.class, "unloaded").toString().contains("Shared"),
          true);
      equal("ours", ClassTracker.unloaded().toString().contains("Shared"), true);
    }
  }
}
