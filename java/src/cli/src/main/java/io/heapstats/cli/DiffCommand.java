package io.heapstats.cli;

import io.heapstats.cli.Histogram.Row;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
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
    description = "Lists what has changed from one file to another, largest change first.",
    footer = {
      "  heapstats diff before.txt after.txt",
      "  heapstats diff --by package --fail-over 5%% v1.heapstats v2.heapstats"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiffCommand implements Callable<Integer> {
  @Parameters(
      index = "0",
      paramLabel = "A",
      description = "A snapshot, a recording, or the text of a histogram.")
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
    Histogram before;
    Histogram after;
    if (second == null) {
      List<Histogram> series = Inputs.lastRun(first, output);
      if (series.size() < 2) {
        throw new ParameterException(
            output.spec.commandLine(), "That file has one histogram. Give a second file.");
      }
      before = series.get(0);
      after = series.get(series.size() - 1);
    } else {
      before = Inputs.last(first, output);
      after = Inputs.last(second, output);
    }
    if (before.snapshot != null && after.snapshot != null) {
      after.snapshot.since(before.snapshot).warnings().forEach(output::note);
    }
    output.print(report(before, after));
    long gained = after.bytes() - before.bytes();
    if (gained > allowance.applyAsLong(before.bytes())) {
      output.note(
          Text.format("The total has grown by %,d bytes, which is over %s.", gained, failOver));
      return Main.FOUND;
    }
    return 0;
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
    after.by(rows.by).rows.forEach(row -> changes.put(row.name, row));
    before
        .by(rows.by)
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
    report.isSigned = true;
    long instances = after.instances() - before.instances();
    long bytes = after.bytes() - before.bytes();
    report.facts.put("totalInstances", instances);
    report.facts.put("totalBytes", bytes);
    report.headline =
        Text.format(
            "%+,d instances, %+,d bytes (%+.1f %%), from %s to %s",
            instances,
            bytes,
            100.0 * bytes / Math.max(1, before.bytes()),
            Text.bytes(before.bytes()),
            Text.bytes(after.bytes()));
    return report;
  }
}
