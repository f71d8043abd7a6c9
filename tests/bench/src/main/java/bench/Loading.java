package bench;

import io.heapstats.ClassTracker;
import java.util.ArrayList;
import java.util.List;
import scenarios.fixture.PluginLoader;

/**
 * Prints the milliseconds that it takes to define and instantiate 50,000 classes, ten to a loader,
 * with tracking or without. The classes are as small as can be, which is the worst case.
 */
public final class Loading {
  private Loading() {}

  public static void main(String[] args) {
    if (Boolean.parseBoolean(args[0])) {
      ClassTracker.start();
    }
    List<Object> instances = new ArrayList<>();
    long start = System.nanoTime();
    while (instances.size() < 50_000) {
      PluginLoader loader = new PluginLoader();
      for (int i = 0; i < 10; i++) {
        instances.add(PluginLoader.instantiate(loader.define("plugin.C" + instances.size())));
      }
    }
    System.out.println((System.nanoTime() - start) / 1e6);
  }
}
