package io.heapstats.cli;

import io.heapstats.HeapSnapshot;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "growth",
    description = "Lists what keeps growing, as against a warm-up, a step or a sawtooth.",
    footer = {
      "  heapstats growth /var/log/heapstats",
      "  heapstats growth mon.txt tue.txt wed.txt"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
class GrowthCommand implements Callable<Integer> {
  /** Of a longer series, so many are read, at even distances. */
  private static final int MOMENTS = 200;

  private static final int LARGEST = 4096;
  private static final int LEAST_MOMENTS = 3;
  private static final long PROGRESS_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** Text has no time, so each histogram counts as a minute. */
  private static final long STEP_MILLIS = 60_000;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "A recording; or at least three snapshots or texts of histograms, oldest first.")
  List<Path> files;

  @Option(
      names = "--min",
      paramLabel = "SIZE",
      description = "The least gain that counts; 256k by default.")
  String least = "";

  @Mixin Rows rows;
  @Mixin Output output;

  /** After {@link #print}, why a monitor took no snapshots at its end; empty if all did. */
  String blindness = "";

  private final Map<String, Long> ids = new HashMap<>();
  private final List<String> names = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    print();
    return 0;
  }

  /** Whether anything keeps growing. */
  boolean print() throws IOException {
    long leastGain =
        Options.read(
            output, "--min", least, (reader, name) -> reader.bytes(name, Ledger.LEAST_GAIN));
    List<List<Histogram>> runs = runs();
    int longest = runs.stream().mapToInt(List::size).max().orElse(0);
    if (longest < LEAST_MOMENTS) {
      throw new IOException(
          Text.format(
              "It takes three histograms of one run to tell growth from a step, and there %s. For"
                  + " two, use diff.",
              longest == 1 ? "is one" : "are two"));
    }
    blindness =
        runs.stream()
            .map(run -> run.get(run.size() - 1).blindness)
            .filter(it -> !it.isEmpty())
            .findFirst()
            .orElse("");
    runs.removeIf(run -> run.size() < LEAST_MOMENTS);
    HeapSnapshot any = runs.get(0).get(0).snapshot;
    boolean isTimed = any != null && (files.size() == 1 || isTimed(runs.get(0)));
    List<String> columns =
        new ArrayList<>(
            Arrays.asList("gained", isTimed ? "bytesPerMinute" : "bytesPerStep", "bytes", "name"));
    columns.addAll(runs.size() > 1 ? Collections.singleton("run") : Collections.emptySet());
    Report report = new Report(rows.plural(), columns.toArray(new String[0]));
    for (List<Histogram> run : runs) {
      addRises(report, run, ledger(run, isTimed).rises(leastGain, true), leastGain);
    }
    int count = runs.stream().mapToInt(List::size).sum();
    boolean grows = !report.rows.isEmpty();
    report.headline =
        (grows ? "This keeps" : "Nothing keeps")
            + " growing, over "
            + Text.count(count, "histogram")
            + (grows ? ":" : ".");
    report.facts.put("histograms", count);
    report.keepFirst(rows.limit(output));
    output.print(report);
    if (!blindness.isEmpty()) {
      output.note(blindness);
    }
    return grows;
  }

  private void addRises(Report report, List<Histogram> run, Map<Long, Rise> rises, long leastGain) {
    Histogram last = run.get(run.size() - 1);
    Map<String, Long> now =
        last.by(rows.by).rows.stream().collect(Collectors.toMap(row -> row.name, row -> row.bytes));
    String id = last.snapshot == null ? last.source : last.snapshot.jvm().runId();
    rises.forEach(
        (key, rise) -> {
          String name = names.get(key.intValue());
          if (rise.gained - last.monitorBytesIn(name, rows.by) >= leastGain) {
            Object[] cells = {rise.gained, rise.perMinute, now.get(name), name, id};
            report.add(Arrays.copyOf(cells, report.columns.size()));
          }
        });
  }

  /** Several files are one series. */
  private List<List<Histogram>> runs() throws IOException {
    if (files.size() == 1) {
      return Inputs.runs(files.get(0), output);
    }
    List<Supplier<Histogram>> all = new ArrayList<>();
    for (Path file : files) {
      List<Histogram> series = Inputs.lastRun(file, output);
      IntStream.range(0, series.size()).forEach(i -> all.add(() -> series.get(i)));
    }
    return new ArrayList<>(Collections.singleton(Messages.view(all, Supplier::get)));
  }

  /** Whether its snapshots are of one run, and then they must be in order. */
  private boolean isTimed(List<Histogram> series) throws IOException {
    HeapSnapshot earlier = null;
    for (int i : moments(series)) {
      HeapSnapshot snapshot = series.get(i).snapshot;
      if (snapshot == null || (earlier != null && !earlier.jvm().equals(snapshot.jvm()))) {
        return false;
      } else if (earlier != null && snapshot.takenAt().isBefore(earlier.takenAt())) {
        throw new IOException(
            Text.format(
                "The snapshot of %s comes after that of %s. Give the files oldest first.",
                snapshot.takenAt(), earlier.takenAt()));
      }
      earlier = snapshot;
    }
    return true;
  }

  private static int[] moments(List<Histogram> series) {
    int count = Math.min(MOMENTS, series.size());
    return IntStream.range(0, count)
        .map(i -> (int) ((long) i * (series.size() - 1) / (count - 1)))
        .toArray();
  }

  private Ledger ledger(List<Histogram> series, boolean isTimed) {
    Ledger ledger = new Ledger(MOMENTS, LARGEST);
    long noted = System.nanoTime();
    for (int i : moments(series)) {
      Histogram histogram = series.get(i).by(rows.by);
      long millis =
          isTimed && histogram.snapshot != null
              ? histogram.snapshot.takenAt().toEpochMilli()
              : i * STEP_MILLIS;
      ledger.add(millis, histogram.rows, row -> idOf(row.name), row -> row.bytes);
      if (System.nanoTime() - noted > PROGRESS_NANOS) {
        noted = System.nanoTime();
        output.note("Reading: " + Text.percent(i, series.size()));
      }
    }
    return ledger;
  }

  private long idOf(String name) {
    if (ids.putIfAbsent(name, (long) names.size()) == null) {
      names.add(name);
    }
    return Objects.requireNonNull(ids.get(name));
  }
}
