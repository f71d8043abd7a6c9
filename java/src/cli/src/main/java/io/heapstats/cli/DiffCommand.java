package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.ProfileDiff;
import io.heapstats.cli.Histogram.Row;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "diff",
    description =
        "Lists what has changed from one file to another, largest change first. It is by holder"
            + " where both have profiles, and otherwise by class.",
    footer = {
      "  heapstats diff before.txt after.txt",
      "  heapstats diff --by package --fail-over 5%% v1.heapstats v2.heapstats"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiffCommand implements Callable<Integer> {
  /** Snapshots and profiles disagree if by one part in so many of the change. */
  private static final int TELLING_PART = 10;

  /** The bytes of the two heaps. */
  private static final class Totals {
    final long before;
    final long after;

    Totals(long before, long after) {
      this.before = before;
      this.after = after;
    }

    long gained() {
      return after - before;
    }
  }

  @Parameters(
      index = "0",
      paramLabel = "A",
      description =
          "A snapshot, a profile, a graph, a heap dump, a recording, or the text of a histogram.")
  Path first;

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "B",
      description = "The later one. Without it, the first and the last in A are compared.")
  @Nullable Path second;

  @Option(
      names = "--fail-over",
      paramLabel = "LIMIT",
      description = "Exits with 1 if the total grows by more than this, as 5%% or 20m.")
  @Nullable String failOver;

  @Mixin Rows rows;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    LongUnaryOperator allowance = allowance();
    Run earlier = Inputs.lastRun(first, output);
    Run later = second == null ? earlier : Inputs.lastRun(second, output);
    Run.requireComparable(Arrays.asList(earlier, later), rows);
    int least = second == null ? 2 : 1;
    boolean hasProfiles = Math.min(earlier.profiles.size(), later.profiles.size()) >= least;
    boolean hasHistograms = Math.min(earlier.histograms.size(), later.histograms.size()) >= least;
    Totals totals;
    if (hasProfiles && rows.allowsHolders()) {
      totals = printHolders(earlier, later);
      if (hasHistograms) {
        totals = ofSnapshots(earlier, later, totals);
      }
    } else if (hasHistograms && !rows.needsHolders()) {
      totals = printClasses(earlier, later);
    } else {
      String kind = rows.needsHolders() || earlier.histograms.isEmpty() ? "profile" : "histogram";
      throw new ParameterException(
          output.spec.commandLine(), "That file has one " + kind + ". Give a second file.");
    }
    if (totals.gained() > allowance.applyAsLong(totals.before)) {
      output.note(
          Text.format(
              "The total has grown by %,d bytes, which is over %s.", totals.gained(), failOver));
      return Main.FOUND;
    }
    return 0;
  }

  private Totals printHolders(Run earlier, Run later) throws IOException {
    HeapProfile before = second == null ? earlier.profiles.get(0) : earlier.lastProfile(output);
    HeapProfile after = second == null ? last(later.profiles) : later.lastProfile(output);
    ProfileDiff diff = after.since(before);
    diff.warnings().forEach(output::note);
    if (earlier.histograms.isEmpty() != later.histograms.isEmpty()) {
      output.note(
          "A monitor's profile has fewer paths, so some small holders only seem to have changed.");
    }
    Totals totals = new Totals(before.totalBytes(), after.totalBytes());
    print(HolderReports.changes(diff, rows.limit(output)), diff.totalInstances(), totals);
    return totals;
  }

  /** A monitor takes few profiles, so its snapshots know better what the heap has gained. */
  private Totals ofSnapshots(Run earlier, Run later, Totals ofProfiles) {
    Histogram before = second == null ? earlier.histograms.get(0) : last(earlier.histograms);
    Totals totals = new Totals(before.bytes(), last(later.histograms).bytes());
    long unseen = Math.abs(totals.gained() - ofProfiles.gained());
    if (unseen >= Math.max(Ledger.LEAST_GAIN, Math.abs(ofProfiles.gained()) / TELLING_PART)) {
      output.note(
          Text.format(
              "The snapshots are of other moments than the profiles, and differ by %+,d bytes. To"
                  + " compare those, give --by class.",
              totals.gained()));
    }
    return totals;
  }

  private Totals printClasses(Run earlier, Run later) throws IOException {
    Histogram before = second == null ? earlier.histograms.get(0) : earlier.lastHistogram(output);
    Histogram after = second == null ? last(later.histograms) : later.lastHistogram(output);
    if (before.snapshot != null && after.snapshot != null) {
      after.snapshot.since(before.snapshot).warnings().forEach(output::note);
    }
    Totals totals = new Totals(before.bytes(), after.bytes());
    print(report(before, after), after.instances() - before.instances(), totals);
    return totals;
  }

  private static <T> T last(List<T> series) {
    return series.get(series.size() - 1);
  }

  /** From the earlier total to the bytes that it may gain. */
  private LongUnaryOperator allowance() {
    if (failOver == null) {
      return total -> Long.MAX_VALUE;
    }
    String limit = failOver.trim();
    if (limit.matches("\\d{1,9}(\\.\\d{1,9})? ?%")) {
      BigDecimal percent = new BigDecimal(limit.replace("%", "").trim());
      return total -> (long) percent.multiply(BigDecimal.valueOf(total, 2)).doubleValue();
    } else if (!limit.matches("0|.*[a-zA-Z]")) {
      throw new ParameterException(
          output.spec.commandLine(), "--fail-over needs a unit, as in 20m or 5%.");
    }
    long bytes =
        limit.equals("0")
            ? 0
            : Options.read(output, "--fail-over", limit, (reader, name) -> reader.bytes(name, 0));
    return total -> bytes;
  }

  private Report report(Histogram before, Histogram after) {
    Map<String, Row> changes = new LinkedHashMap<>();
    after.by(rows.by()).rows.forEach(row -> changes.put(row.name, row));
    before
        .by(rows.by())
        .rows
        .forEach(
            row ->
                changes.merge(
                    row.name, new Row(row.name, "", -row.instances, -row.bytes), Row::plus));
    Report report = new Report(rows.plural(), "instances", "bytes", "name");
    changes.values().stream()
        .filter(row -> row.instances != 0 || row.bytes != 0)
        .sorted(Comparator.comparingLong(row -> -Math.abs(row.bytes)))
        .forEachOrdered(row -> report.add(row.instances, row.bytes, row.name));
    report.keepFirst(rows.limit(output));
    return report;
  }

  private void print(Report report, long instances, Totals totals) throws IOException {
    report.isSigned = true;
    long bytes = totals.gained();
    report.facts.put("totalInstances", instances);
    report.facts.put("totalBytes", bytes);
    report.headline =
        Text.format(
            "%+,d instances, %+,d bytes (%+.1f %%), from %s to %s",
            instances,
            bytes,
            100.0 * bytes / Math.max(1, totals.before),
            Text.bytes(totals.before),
            Text.bytes(totals.after));
    output.print(report);
  }
}
