package demo;

import io.heapstats.ClassTracker;
import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import java.lang.management.ManagementFactory;
import java.util.Locale;
import javax.management.JMException;
import javax.management.ObjectName;

/** Watches a shop whose cache never evicts, and which loads and drops plug-ins. */
public final class Demo {
  private static final Shop SHOP = new Shop();

  private Demo() {}

  public static void main(String[] args) throws Exception {
    ClassTracker.start();
    SHOP.serve(1_000_000);
    HeapSnapshot before = HeapStats.snapshot();
    section("What is on the heap", before);

    SHOP.serve(250_000);
    for (int version = 1; version <= 3; version++) {
      SHOP.runPlugin("discounts v" + version);
    }
    section("What grew over 250,000 more orders", HeapStats.snapshot().since(before));

    System.gc();
    section("Which classes were unloaded", ClassTracker.unloaded());

    HeapSnapshot last = HeapStats.snapshot();
    section(
        "How long the application stood still",
        String.format(
            Locale.ROOT,
            "%6.1f ms  HeapStats.snapshot() on %s%n%6.1f ms  GC.class_histogram",
            last.pause().toNanos() / 1e6,
            last.engine(),
            histogramMillis()));

    try (HeapGraph graph = HeapStats.graph()) {
      section("Who holds it", graph.suspects().get(0));
    }
  }

  private static void section(String title, Object content) {
    System.out.println("\n== " + title + "\n" + content);
  }

  /** What {@code jcmd} runs. It does all of its work, the printing too, inside one pause. */
  private static double histogramMillis() throws JMException {
    ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
    String[] signature = {String[].class.getName()};
    Object[] noOptions = {new String[0]};
    ManagementFactory.getPlatformMBeanServer().invoke(commands, "vmVersion", null, null);
    long start = System.nanoTime();
    ManagementFactory.getPlatformMBeanServer()
        .invoke(commands, "gcClassHistogram", noOptions, signature);
    return (System.nanoTime() - start) / 1e6;
  }
}
