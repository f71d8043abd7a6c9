package scenarios;

import io.heapstats.Feature;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Prints what a first use gives, with {@code java.base} alone. With a class path as its argument it
 * goes on to a second copy of the library from there, once its input has ended.
 */
public final class FirstUse implements Callable<String> {
  private static final List<Object> HELD = new ArrayList<>();

  static final class Order {}

  public static void main(String[] args) throws Exception {
    System.out.println(new FirstUse().call());
    if (args.length > 0 && System.in.read() < 0) {
      List<URL> path = new ArrayList<>();
      for (String entry : args[0].split(File.pathSeparator, -1)) {
        path.add(Paths.get(entry).toUri().toURL());
      }
      Class<?> copy =
          new URLClassLoader(path.toArray(new URL[0]), null).loadClass(FirstUse.class.getName());
      System.out.println(((Callable<?>) copy.getConstructor().newInstance()).call());
      System.out.println(new FirstUse().call());
    }
  }

  @Override
  public String call() throws IOException {
    while (HELD.size() < 1000) {
      HELD.add(new Order());
    }
    HeapSnapshot snapshot = HeapStats.snapshot();
    Path file = Files.createTempFile("snapshot", ".heapstats");
    snapshot.writeTo(file);
    long count = HeapSnapshot.read(file).instancesOf(Order.class);
    Files.delete(file);
    String hooks =
        HeapStats.capabilities()
            .whyNot(Feature.GC_HOOK_ENGINE)
            .orElseGet(
                () ->
                    "hooked "
                        + HeapStats.snapshot(SnapshotOptions.marked()).instancesOf(Order.class));
    return snapshot.engine() + " " + count + ", " + hooks;
  }
}
