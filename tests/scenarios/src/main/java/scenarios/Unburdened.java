package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import javax.xml.parsers.DocumentBuilderFactory;
import scenarios.fixture.LinkedLoad;
import scenarios.fixture.ThisJvm;

/**
 * A load that leaves nothing alive, which a monitor must not make the collector treat otherwise.
 */
public final class Unburdened {
  private static final int SNAPSHOTS = 4;

  static volatile Object sink;

  private Unburdened() {}

  public static void main(String[] args) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    long committed = runtime.totalMemory();
    byte[] xml =
        ("<r>" + String.join("", Collections.nCopies(5000, "<o id='1'><n>n</n></o>")) + "</r>")
            .getBytes(UTF_8);
    long mostOld = 0;
    try (HeapMonitor monitor = HeapMonitor.builder().pauseBudget(100).start()) {
      for (int i = 0; i < 300 || monitor.history().size() < SNAPSHOTS; i++) {
        LinkedLoad.serve();
        if (i % 10 == 0) {
          sink =
              DocumentBuilderFactory.newInstance()
                  .newDocumentBuilder()
                  .parse(new ByteArrayInputStream(xml))
                  .getElementsByTagName("n")
                  .getLength();
        }
        mostOld = Math.max(mostOld, oldBytes());
      }
      checkSaysIfItTakesNoSamples(monitor);
    }
    long old = mostOld;
    if (ThisJvm.COLLECTOR.equals("ZGC")) {
      check(
          "no garbage is kept into the old generation",
          () -> holds(old < runtime.maxMemory() / 4, old));
    } else {
      check(
          "the heap has not shrunk",
          () -> holds(runtime.totalMemory() >= committed, runtime.totalMemory()));
      check("there was no full collection", () -> equal("full collections", fullCollections(), 0));
      System.gc();
      check(
          "the application's own collection still shrinks it",
          () -> holds(runtime.totalMemory() < committed, runtime.totalMemory()));
    }
  }

  private static long oldBytes() {
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getName().contains("Old"))
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  private static long fullCollections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .filter(bean -> bean.getName().contains("Old"))
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  static void checkSaysIfItTakesNoSamples(HeapMonitor monitor) throws IOException {
    String limitations = monitor.limitations().toString();
    check(
        "it says if it takes no samples",
        () ->
            equal(limitations, limitations.contains("no allocation sites"), !ThisJvm.HAS_SAMPLES));
  }
}
