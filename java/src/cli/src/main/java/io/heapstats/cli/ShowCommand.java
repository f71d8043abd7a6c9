package io.heapstats.cli;

import io.heapstats.Alert;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.Recording;
import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.Finding;
import io.heapstats.web.internal.RecordedSource;
import io.heapstats.web.internal.RunSummary;
import io.heapstats.web.internal.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description =
        "Prints the verdict on a recording and then its events in order of time, or the holders of"
            + " a profile.",
    footer = {"  heapstats show /var/log/heapstats"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ShowCommand implements Callable<Integer> {
  @Parameters(paramLabel = "RECORDING", description = "A folder, one of its files, or a profile.")
  Path path;

  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Report report;
    try (Progress progress = new Progress(path, output::note)) {
      report = report(Inputs.recording(path, output));
    }
    output.print(report);
    return 0;
  }

  private static Report report(Recording recording) {
    Report report = events();
    boolean hasOnlyProfiles =
        !recording.profiles().isEmpty()
            && recording.snapshots().isEmpty()
            && recording.incidents().isEmpty()
            && recording.alerts().isEmpty();
    List<RunSummary> runs = RunSummary.of(recording);
    List<Map.Entry<RunSummary, Verdict>> verdicts = new ArrayList<>();
    for (RunSummary summary : runs) {
      Recording run = recording.only(summary.jvm);
      addRun(report, run, summary, hasOnlyProfiles);
      addLastProfile(report, run.profiles(), hasOnlyProfiles);
      for (Incident it : run.incidents()) {
        report.add(
            it.time().toString(), "incident", it.kind().name(), it.jvm().runId(), "== " + it);
      }
      run.alerts().forEach(alert -> addWithEnd(report, alert));
      Verdict verdict = Verdict.of(new RecordedSource(recording, runs, summary.jvm));
      addVerdict(report, summary, verdict);
      verdicts.add(new AbstractMap.SimpleEntry<>(summary, verdict));
    }
    Set<String> known = runs.stream().map(it -> it.jvm.runId()).collect(Collectors.toSet());
    recording.alerts().stream()
        .filter(it -> !known.contains(it.runId()))
        .forEach(it -> addWithEnd(report, it));
    report.rows.sort(Comparator.comparing(row -> Instant.parse("" + row.get(0))));
    if (runs.size() > 1) {
      // Runs that share a folder may overlap in time.
      report.rows.stream()
          .filter(row -> !row.get(1).equals("run"))
          .forEach(
              row -> row.set(4, "== Run " + row.get(3) + ":" + ("" + row.get(4)).substring(2)));
    }
    report.lead =
        hasOnlyProfiles
            ? "It has " + Text.count(recording.profiles().size(), "profile") + "."
            : recording.toString();
    verdicts.sort(Map.Entry.comparingByValue(VerdictText.WORST_FIRST));
    if (!verdicts.isEmpty()) {
      Map<RunSummary, Verdict> worstFirst = new LinkedHashMap<>();
      verdicts.forEach(it -> worstFirst.put(it.getKey(), it.getValue()));
      Verdict worst = verdicts.get(0).getValue();
      report.lead +=
          hasOnlyProfiles
              ? "\n" + VerdictText.of(worst.first)
              : "\n" + VerdictText.summary(worstFirst);
      VerdictText.addFacts(report, worst);
    }
    return report;
  }

  private static void addRun(
      Report report, Recording run, RunSummary summary, boolean hasOnlyProfiles) {
    List<HeapSnapshot> snapshots = run.snapshots();
    String text = "== Run " + summary.jvm.runId() + ", on " + summary.jvm;
    if (!snapshots.isEmpty()) {
      text +=
          Text.format(
              "\nFirst %s\nLast  %s",
              line(snapshots.get(0)), line(snapshots.get(snapshots.size() - 1)));
    }
    Instant began =
        Stream.of(
                snapshots.stream().limit(1).map(HeapSnapshot::takenAt),
                run.profiles().stream().limit(1).map(HeapProfile::takenAt),
                run.incidents().stream().limit(1).map(Incident::time),
                run.alerts().stream().limit(1).map(Alert::time))
            .flatMap(it -> it)
            .min(Comparator.naturalOrder())
            .orElse(summary.end.time());
    report.add(
        began.toString(),
        "run",
        summary.end.kind().name(),
        summary.jvm.runId(),
        hasOnlyProfiles ? text : text + "\n" + summary.end);
  }

  /** The summary has room for only a part of it. */
  private static void addVerdict(Report report, RunSummary run, Verdict verdict) {
    if (verdict.first.kind != Finding.Kind.NONE) {
      String all =
          verdict.findings().stream()
              .map(VerdictText::withEvidence)
              .collect(Collectors.joining("\n\n"));
      report.add(
          run.end.time().toString(),
          "verdict",
          verdict.first.level().name(),
          run.jvm.runId(),
          "== Verdict at " + run.end.time() + "\n\n" + all);
    }
  }

  private static void addWithEnd(Report report, Alert alert) {
    add(report, alert);
    alert
        .endedAt()
        .ifPresent(
            end ->
                report.add(
                    end.toString(),
                    "end",
                    alert.kind().name(),
                    alert.runId(),
                    Text.format(
                        "== End at %s of the %s alert of %s", end, alert.kind(), alert.time())));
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
