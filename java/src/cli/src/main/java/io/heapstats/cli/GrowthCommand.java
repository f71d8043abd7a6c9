package io.heapstats.cli;

import io.heapstats.HeapSnapshot;
import io.heapstats.JvmInfo;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.Finding;
import io.heapstats.web.internal.Measure;
import io.heapstats.web.internal.ProfileSeries;
import io.heapstats.web.internal.RecordedSource;
import io.heapstats.web.internal.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "growth",
    description =
        "Lists what keeps growing, as against a warm-up, a step or a sawtooth. It is by holder"
            + " where there are profiles, and otherwise by class.",
    footer = {
      "  heapstats growth /var/log/heapstats",
      "  heapstats growth mon.txt tue.txt wed.txt"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
class GrowthCommand implements Callable<Integer> {
  private static final int LEAST_MOMENTS = ProfileSeries.LEAST_PROFILES;
  private static final int SHOWN_TRACES = 3;

  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description =
          "A recording; or at least three profiles, snapshots, graphs, heap dumps or texts of"
              + " histograms, oldest first.")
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

  @Override
  public Integer call() throws IOException {
    print();
    return 0;
  }

  /** Whether anything keeps growing, or has run out. */
  boolean print() throws IOException {
    long leastGain =
        Options.read(
            output, "--min", least, (reader, name) -> reader.bytes(name, Ledger.LEAST_GAIN));
    try (Progress progress = new Progress(files.get(0), output::note)) {
      return print(runs(), leastGain);
    }
  }

  private boolean print(List<Run> all, long leastGain) throws IOException {
    blindness = all.stream().map(Run::blindness).filter(it -> !it.isEmpty()).findFirst().orElse("");
    Map<Run, Verdict> verdicts = verdicts(all, leastGain);
    List<Run> runs = new ArrayList<>(all);
    runs.removeIf(run -> !hasProfiles(run) && (rows.needsHolders() || !hasHistograms(run)));
    boolean fails = verdicts.values().stream().anyMatch(it -> fails(it, leastGain));
    if (runs.isEmpty() && !fails) {
      throw tooFew(all);
    }
    boolean isTimed = isTimed(all.get(0));
    Map<Run, List<GrowthRow>> found = new LinkedHashMap<>();
    for (Run run : runs) {
      if (!hasHistograms(run) && leastGain < Ledger.LEAST_GAIN) {
        throw new ParameterException(
            output.spec.commandLine(),
            "Profiles cannot tell a gain below 256k. Give --min at least that.");
      }
      Verdict verdict = verdicts.get(run);
      List<GrowthRow> rising =
          verdict == null
              ? findings(run, isTimed, leastGain)
              : Messages.map(verdict.trend.rising, GrowthRow::of);
      if (hasProfiles(run) && rising.stream().anyMatch(it -> !it.isHolder)) {
        output.note("The profiles name no single holder for what grows, so this is by class.");
      }
      found.put(run, rising);
    }
    Report report = report(found, isTimed);
    boolean grows = !report.rows.isEmpty();
    int histograms = runs.stream().mapToInt(run -> run.histograms.size()).sum();
    int profiles =
        runs.stream().filter(this::hasProfiles).mapToInt(run -> run.profiles.size()).sum();
    StringJoiner basis = new StringJoiner(" and ");
    if (histograms > 0) {
      basis.add(Text.count(histograms, "histogram"));
    }
    if (profiles > 0) {
      basis.add(Text.count(profiles, "profile"));
    }
    if (grows) {
      boolean isUntilFull =
          !verdicts.isEmpty()
              && verdicts.values().stream()
                  .allMatch(it -> it.trend.isUntilFull || it.trend.rising.isEmpty());
      report.headline =
          Text.format(
              "This %s, over %s:",
              isUntilFull ? "grew until the heap was full" : "keeps growing", basis);
    } else if (!fails) {
      report.headline =
          Text.format(
              blindness.isEmpty()
                  ? "Nothing keeps growing, over %s."
                  : "Nothing grew while the monitor was looking, over %s.",
              basis);
    }
    addVerdicts(report, verdicts);
    report.facts.put("histograms", histograms);
    report.facts.put("profiles", profiles);
    report.keepFirst(rows.limit(output));
    output.print(report);
    if (!blindness.isEmpty()) {
      output.note(blindness);
    }
    return grows || fails;
  }

  /** Of each run that is a recording's. */
  private Map<Run, Verdict> verdicts(List<Run> runs, long leastGain) {
    Measure measure = new Measure(leastGain, rows.allowsHolders(), rows.by()::keyOf);
    Map<Run, Verdict> verdicts = new LinkedHashMap<>();
    for (Run run : runs) {
      if (run.recording != null) {
        verdicts.put(
            run,
            Verdict.of(new RecordedSource(run.recording, run.recording.runs().get(0)), measure));
      }
    }
    return verdicts;
  }

  /** An alert of growth counts unless --min is given, as it does not say how much was gained. */
  private static boolean fails(Verdict verdict, long leastGain) {
    return verdict.findings().stream()
        .filter(it -> it.level() != Finding.Level.OVER)
        .anyMatch(
            it ->
                it.kind == Finding.Kind.EXHAUSTION
                    || it.kind == Finding.Kind.GROWTH_OUTSIDE_HEAP
                    || (it.kind == Finding.Kind.LEAK && leastGain <= Ledger.LEAST_GAIN));
  }

  private static void addVerdicts(Report report, Map<Run, Verdict> verdicts) {
    List<Map.Entry<Run, Verdict>> sorted = new ArrayList<>(verdicts.entrySet());
    sorted.sort(Map.Entry.comparingByValue(VerdictText.WORST_FIRST));
    StringJoiner lead = new StringJoiner("\n\n");
    for (Map.Entry<Run, Verdict> it : sorted) {
      Verdict verdict = it.getValue();
      if (verdict.first.kind != Finding.Kind.NONE) {
        // The traces of holders are below the table.
        boolean isBelow =
            verdict.first.kind != Finding.Kind.EXHAUSTION
                && report.hasTraces
                && !verdict.trend.rising.isEmpty();
        lead.add(
            (sorted.size() > 1 ? "Run " + it.getKey().id() + "\n" : "")
                + VerdictText.of(verdict, !isBelow));
      }
    }
    report.lead = lead.toString();
    sorted.stream().findFirst().ifPresent(it -> VerdictText.addFacts(report, it.getValue()));
  }

  /** Several files are one series. */
  private List<Run> runs() throws IOException {
    if (files.size() == 1) {
      List<Run> runs = Inputs.runs(files.get(0), output);
      if (runs.size() == 1) {
        Run.requireComparable(runs, rows);
      }
      return runs;
    }
    List<Run> parts = new ArrayList<>();
    for (Path file : files) {
      parts.add(Inputs.lastRun(file, output));
    }
    return Collections.singletonList(Run.joined(parts, rows));
  }

  private boolean hasProfiles(Run run) {
    return rows.allowsHolders() && run.profiles.size() >= LEAST_MOMENTS;
  }

  private static boolean hasHistograms(Run run) {
    return run.histograms.size() >= LEAST_MOMENTS;
  }

  private IOException tooFew(List<Run> runs) {
    int histograms = runs.stream().mapToInt(run -> run.histograms.size()).max().orElse(0);
    int profiles = runs.stream().mapToInt(run -> run.profiles.size()).max().orElse(0);
    boolean isByHolder = rows.needsHolders() || (histograms == 0 && rows.allowsHolders());
    int count = isByHolder ? profiles : histograms;
    return new IOException(
        Text.format(
            "It takes three %s of one run to tell growth from a step, and there %s. For two, use"
                + " diff.",
            isByHolder ? "profiles" : "histograms",
            count == 0 ? "is none" : count == 1 ? "is one" : "are two"));
  }

  /**
   * For files that are no recording. The classes stand in where the profiles name no holder, so
   * that no growth goes untold.
   */
  private List<GrowthRow> findings(Run run, boolean isTimed, long leastGain) {
    HistogramGrowth histograms = new HistogramGrowth(rows.by());
    if (!hasProfiles(run)) {
      return histograms.in(run.histograms, isTimed, leastGain);
    }
    ProfileSeries profiles = ProfileSeries.of(run.profiles, isTimed);
    List<GrowthRow> byClass = new ArrayList<>();
    List<Growing> holders;
    if (hasHistograms(run)) {
      // Whether the heap grows is judged as the monitor judges it, however large --min is.
      byClass.addAll(
          histograms.in(run.histograms, isTimed, Math.min(leastGain, Ledger.LEAST_GAIN)));
      HeapSnapshot last =
          Objects.requireNonNull(run.histograms.get(run.histograms.size() - 1).snapshot);
      holders = profiles.growing(!byClass.isEmpty(), last.takenAt().toEpochMilli());
    } else {
      holders = profiles.growing();
    }
    List<GrowthRow> byHolder = new ArrayList<>(Messages.map(holders, GrowthRow::new));
    byHolder.removeIf(it -> it.rise.gained < leastGain);
    byClass.removeIf(it -> it.rise.gained < leastGain);
    return byHolder.isEmpty() ? byClass : byHolder;
  }

  private Report report(Map<Run, List<GrowthRow>> found, boolean isTimed) {
    boolean isByHolder =
        found.values().stream().allMatch(List::isEmpty)
            ? found.keySet().stream().anyMatch(this::hasProfiles)
            : found.values().stream().flatMap(List::stream).anyMatch(it -> it.isHolder);
    List<String> columns =
        new ArrayList<>(
            Arrays.asList("gained", isTimed ? "bytesPerMinute" : "bytesPerStep", "bytes", "name"));
    if (found.size() > 1) {
      columns.add("run");
    }
    int common = columns.size();
    if (isByHolder) {
      Collections.addAll(columns, "classes", "trace");
    }
    Report report =
        new Report(isByHolder ? HolderReports.NAME : rows.plural(), columns.toArray(new String[0]));
    report.hasTraces = isByHolder;
    report.shownTraces = isByHolder ? SHOWN_TRACES : 0;
    found.forEach(
        (run, findings) -> {
          for (GrowthRow it : findings) {
            // One run of a folder may have profiles and the next none.
            boolean isClassAmongHolders = isByHolder && !it.isHolder;
            String name = isClassAmongHolders ? "(unknown holder)" : it.name;
            List<Object> cells =
                new ArrayList<>(
                    Arrays.<Object>asList(
                            it.rise.gained, it.rise.perMinute, it.bytes, name, run.id())
                        .subList(0, common));
            if (isByHolder) {
              Collections.addAll(cells, isClassAmongHolders ? it.name : it.classes, it.trace);
            }
            report.add(cells.toArray());
          }
        });
    return report;
  }

  /** Whether all of it is of one JVM and has a time, and then it must be in order. */
  private boolean isTimed(Run run) throws IOException {
    if (files.size() == 1) {
      return run.recording != null;
    }
    boolean isOfProfiles = run.histograms.isEmpty();
    JvmInfo firstJvm = null;
    Instant earlier = Instant.MIN;
    for (int i : HistogramGrowth.moments(isOfProfiles ? run.profiles : run.histograms)) {
      HeapSnapshot snapshot = isOfProfiles ? null : run.histograms.get(i).snapshot;
      if (snapshot == null && !isOfProfiles) {
        return false;
      }
      JvmInfo jvm = snapshot == null ? run.profiles.get(i).jvm() : snapshot.jvm();
      Instant time = snapshot == null ? run.profiles.get(i).takenAt() : snapshot.takenAt();
      firstJvm = firstJvm == null ? jvm : firstJvm;
      if (!jvm.equals(firstJvm)) {
        return false;
      } else if (time.isBefore(earlier)) {
        throw new IOException(
            Text.format(
                "The %s of %s comes after that of %s. Give the files oldest first.",
                isOfProfiles ? "profile" : "snapshot", time, earlier));
      }
      earlier = time;
    }
    return true;
  }
}
