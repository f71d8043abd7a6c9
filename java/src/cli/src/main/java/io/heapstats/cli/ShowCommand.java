package io.heapstats.cli;

import io.heapstats.Alert;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description = "Prints the runs, alerts and incidents of a recording.",
    footer = {"  heapstats show /var/log/heapstats"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ShowCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RECORDING", description = "A folder, or one of its files.")
  Path path;

  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Recording recording = Inputs.recording(path, output);
    Report report = events();
    report.headline = recording.toString();
    for (JvmInfo jvm : recording.runs()) {
      Recording run = recording.only(jvm);
      List<HeapSnapshot> snapshots = run.snapshots();
      String text = "== Run " + jvm.runId() + ", on " + jvm;
      String time = "";
      if (!snapshots.isEmpty()) {
        HeapSnapshot first = snapshots.get(0);
        time = first.takenAt().toString();
        text +=
            Text.format(
                "\nFirst %s\nLast  %s", line(first), line(snapshots.get(snapshots.size() - 1)));
      }
      RunEnd end = recording.endOf(jvm);
      report.add(time, "run", end.kind().name(), jvm.runId(), text + "\n" + end);
      run.alerts().forEach(alert -> add(report, alert));
      for (Incident incident : run.incidents()) {
        report.add(
            incident.time().toString(),
            "incident",
            incident.kind().name(),
            jvm.runId(),
            "== " + incident);
      }
    }
    Set<String> runs = recording.runs().stream().map(JvmInfo::runId).collect(Collectors.toSet());
    recording.alerts().stream()
        .filter(it -> !runs.contains(it.runId()))
        .forEach(it -> add(report, it));
    output.print(report);
    return 0;
  }

  static Report events() {
    Report report = new Report("events", "time", "event", "kind", "run", "text");
    report.isProse = true;
    return report;
  }

  static void add(Report report, Alert alert) {
    String text = Text.format("== %s alert at %s\n\n%s", alert.kind(), alert.time(), alert);
    report.add(alert.time().toString(), "alert", alert.kind().name(), alert.runId(), text);
  }

  static String line(HeapSnapshot snapshot) {
    return Text.format(
        "%s: %s in %s (%s, paused %s)",
        snapshot.takenAt(),
        Text.bytes(snapshot.totalBytes()),
        Text.count(snapshot.totalInstances(), "object"),
        snapshot.scope(),
        Text.millis(snapshot.pause()));
  }
}
