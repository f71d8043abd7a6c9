package io.heapstats.cli;

import io.heapstats.HeapSnapshot;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "top",
    description = "Lists what takes the most bytes in a file.",
    footer = {
      "  heapstats top shop.heapstats",
      "  heapstats top --by holder /var/log/heapstats",
      "  heapstats top --by package --format csv histo.txt"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TopCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "FILE",
      description =
          "A snapshot, a profile, a graph, a heap dump, a recording, or the text of a histogram,"
              + " also inside a log.")
  Path file;

  @Mixin Rows rows;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Run run = Inputs.lastRun(file, output);
    Run.requireComparable(Collections.singletonList(run), rows);
    output.print(
        rows.needsHolders() || run.histograms.isEmpty()
            ? HolderReports.top(run.lastProfile(output), rows.limit(output))
            : report(run.lastHistogram(output), rows, output));
    return 0;
  }

  static Report report(Histogram histogram, Rows rows, Output output) {
    HeapSnapshot snapshot = histogram.snapshot;
    boolean byClass = rows.by() == Histogram.By.CLASS;
    Report report;
    if (byClass && snapshot != null) {
      report = new Report(rows.plural(), "instances", "bytes", "name", "loader");
      histogram.rows.forEach(row -> report.add(row.instances, row.bytes, row.name, row.loader));
    } else {
      report = new Report(rows.plural(), "instances", "bytes", "name");
      (byClass ? histogram : histogram.by(rows.by()))
          .rows.forEach(row -> report.add(row.instances, row.bytes, row.name));
    }
    report.keepFirst(rows.limit(output));
    report.headline =
        Text.format("%,d instances, %,d bytes", histogram.instances(), histogram.bytes());
    if (snapshot != null) {
      report.addTaking(snapshot.scope(), snapshot.engine(), snapshot.pause(), snapshot.takenAt());
    }
    report.facts.put("totalInstances", histogram.instances());
    report.facts.put("totalBytes", histogram.bytes());
    return report;
  }
}
