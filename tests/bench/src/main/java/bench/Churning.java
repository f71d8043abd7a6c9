package bench;

import static scenarios.Scenario.holds;

import io.heapstats.HeapMonitor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import scenarios.fixture.LinkedLoad;

/**
 * What a monitor costs a load that builds and drops large linked structures.
 *
 * <p>A monitor can change how the collector sizes the heap, so the two sides are two JVMs. They run
 * at the same time, each on its own half of the cores, so that the machine's noise hits both. The
 * halves swap after each round.
 */
public final class Churning {
  private static final int ROUNDS = 6;
  private static final long SECONDS = 15;

  /** Both JVMs have started by then. */
  private static final long LEAD_MILLIS = 2000;

  private Churning() {}

  /** Takes whether to run a monitor, and when to begin. Prints the requests that it has served. */
  public static void main(String[] args) throws Exception {
    Path folder = Files.createTempDirectory("bench");
    HeapMonitor monitor =
        Boolean.parseBoolean(args[0]) ? HeapMonitor.builder().recordTo(folder).start() : null;
    Thread.sleep(Math.max(0, Long.parseLong(args[1]) - System.currentTimeMillis()));
    long requests = 0;
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
    for (; System.nanoTime() < end; requests++) {
      LinkedLoad.serve();
    }
    if (monitor != null) {
      monitor.close();
      holds(monitor.history().size() >= 3, monitor.limitations());
    }
    LongRecording.delete(folder);
    System.out.println(requests);
  }

  static String row(List<String> jvm) throws Exception {
    double[] shares = new double[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
      long start = System.currentTimeMillis() + LEAD_MILLIS;
      FutureTask<Double> without = side(jvm, round % 2, false, start);
      FutureTask<Double> with = side(jvm, 1 - round % 2, true, start);
      shares[round] = 100 * with.get() / without.get();
    }
    Arrays.sort(shares);
    double median = (shares[ROUNDS / 2 - 1] + shares[ROUNDS / 2]) / 2;
    return String.format(
        Locale.ROOT,
        "throughput with a monitor | | | %.1f %% (%.0f to %.0f) | |",
        median,
        shares[0],
        shares[ROUNDS - 1]);
  }

  private static FutureTask<Double> side(List<String> jvm, int half, boolean isOn, long start) {
    int cores = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    String mask = half * cores + "-" + ((half + 1) * cores - 1);
    List<String> command = new ArrayList<>(Arrays.asList("taskset", "--cpu-list", mask));
    command.addAll(jvm);
    command.addAll(Arrays.asList(Churning.class.getName(), "" + isOn, "" + start));
    FutureTask<Double> requests = new FutureTask<>(() -> Double.valueOf(Bench.run(command).get(0)));
    new Thread(requests).start();
    return requests;
  }
}
