package io.heapstats.cli;

import io.heapstats.Alert;
import io.heapstats.HeapProfile;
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
    description =
        "Prints the runs, alerts and incidents of a recording, or the holders of a profile.",
    footer = {"  heapstats show /var/log/heapstats"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ShowCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RECORDING", description = "A folder, one of its files, or a profile.")
  Path path;

  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Recording recording = Inputs.recording(path, output);
    Report report = events();
    boolean hasOnlyProfiles =
        !recording.profiles().isEmpty()
            && recording.snapshots().isEmpty()
            && recording.incidents().isEmpty()
            && recording.alerts().isEmpty();
    report.headline =
        hasOnlyProfiles
            ? "It has " + Text.count(recording.profiles().size(), "profile") + "."
            : recording.toString();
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
      report.add(
          time, "run", end.kind().name(), jvm.runId(), hasOnlyProfiles ? text : text + "\n" + end);
      addLastProfile(report, run.profiles(), hasOnlyProfiles);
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

  /** Beside alerts and incidents, which say more, it gets one line. */
  private static void addLastProfile(Report report, List<HeapProfile> profiles, boolean isWhole) {
    if (profiles.isEmpty()) {
      return;
    }
    HeapProfile last = profiles.get(profiles.size() - 1);
    String title =
        profiles.size() == 1 ? "Profile" : Text.format("Last of %,d profiles", profiles.size());
    String largest =
        last.holdings().stream()
            .findFirst()
            .map(
                it ->
                    Text.format(
                        "The largest holder is %s, with %s.",
                        Text.printable(it.name()), Text.bytes(it.bytes())))
            .orElse("It has no holder.");
    report.add(
        last.takenAt().toString(),
        "profile",
        last.scope().name(),
        last.jvm().runId(),
        Text.format("== %s, at %s\n%s", title, last.takenAt(), isWhole ? last : largest));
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
