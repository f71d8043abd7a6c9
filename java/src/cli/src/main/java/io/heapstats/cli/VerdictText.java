package io.heapstats.cli;

import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.Finding;
import io.heapstats.web.internal.RunSummary;
import io.heapstats.web.internal.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Verdicts for a terminal. */
final class VerdictText {
  /** Those of a terminal's screen. */
  private static final int SCREEN_LINES = 24;

  private static final int SCREEN_COLUMNS = 100;
  private static final int SHOWN_OTHERS = 3;
  private static final int SHOWN_RUNS = 4;

  /** The worst is first, and of like ones the latest. */
  static final Comparator<Verdict> WORST_FIRST =
      Comparator.comparing((Verdict it) -> it.first.kind)
          .thenComparing(it -> it.first.level() == Finding.Level.STEADY)
          .thenComparing(it -> it.first.time, Comparator.nullsLast(Comparator.reverseOrder()));

  private VerdictText() {}

  /** Its level, its words and its holder. */
  static String of(Finding finding) {
    return finding.level()
        + ": "
        + finding.headline
        + "\n"
        + (detailOf(finding) + holderOf(finding, "\n")).trim();
  }

  static String withEvidence(Finding finding) {
    return (of(finding) + "\n\n" + finding.evidence()).trim();
  }

  /** Every finding with its time, and only the first with its evidence. */
  static String of(Verdict verdict, boolean withEvidence) {
    StringJoiner text = new StringJoiner("\n\n");
    text.add(withEvidence ? withEvidence(verdict.first) : of(verdict.first));
    verdict.others.forEach(it -> text.add(of(it)));
    return text.toString();
  }

  static void addFacts(Report report, Verdict verdict) {
    report.facts.put("verdict", verdict.first.level().name());
    report.facts.put("headline", verdict.first.headline);
    Optional.ofNullable(verdict.first.field()).ifPresent(it -> report.facts.put("field", it));
  }

  private static String detailOf(Finding finding) {
    return finding.time == null || finding.kind == Finding.Kind.EXHAUSTION
        ? finding.detail()
        : ("As of " + Text.instant(finding.time) + ". " + finding.detail()).trim();
  }

  private static String holderOf(Finding finding, String before) {
    return finding.field() == null
        ? ""
        : before + "Held by " + Text.printable(finding.field()) + ".";
  }

  /**
   * One screen: the worst run, and a line for each of some others. {@code verdicts} has the worst
   * first.
   */
  static String summary(Map<RunSummary, Verdict> verdicts) {
    List<RunSummary> runs = new ArrayList<>(verdicts.keySet());
    Verdict worst = Objects.requireNonNull(verdicts.get(runs.get(0)));
    List<String> lines = new ArrayList<>(Arrays.asList(lineOf(runs.get(0)), "", of(worst.first)));
    List<String> rest = new ArrayList<>();
    for (Finding it : worst.others.subList(0, Math.min(SHOWN_OTHERS, worst.others.size()))) {
      rest.add(
          Text.format(
              "%s, %s: %s%s",
              it.level(),
              Text.instant(Objects.requireNonNull(it.time)),
              it.headline,
              holderOf(it, " ")));
      if (rest.size() == 1 && it.level() == Finding.Level.LEAK && !it.detail().isEmpty()) {
        rest.add(it.detail());
      }
    }
    runs.stream()
        .skip(1)
        .sorted(Comparator.comparing(it -> !it.hasDied))
        .limit(SHOWN_RUNS)
        .forEachOrdered(
            it ->
                rest.add(
                    lineOf(it) + " " + Objects.requireNonNull(verdicts.get(it)).first.headline));
    if (runs.size() > SHOWN_RUNS + 1) {
      rest.add(Text.count(runs.size() - SHOWN_RUNS - 1, "more run") + " below.");
    }
    // The evidence gets the room that is left, in whole paragraphs.
    int room = SCREEN_LINES - 3 - height(lines) - height(rest);
    List<String> evidence = new ArrayList<>();
    for (String paragraph : worst.first.evidence().split("\n\n", -1)) {
      room -= 1 + height(Collections.singletonList(paragraph));
      if (room >= 0 && !paragraph.isEmpty()) {
        Collections.addAll(evidence, "", paragraph);
      }
    }
    // A trace's headline is of no use without its path.
    lines.addAll(evidence.size() > 2 || room >= 0 ? evidence : Collections.emptyList());
    if (!rest.isEmpty()) {
      lines.add("");
      lines.addAll(rest);
    }
    return String.join("\n", lines);
  }

  private static String lineOf(RunSummary run) {
    return "Run " + run.jvm.runId() + " " + run.fate + ".";
  }

  private static int height(List<String> texts) {
    return texts.stream()
        .flatMap(it -> Stream.of(it.split("\n", -1)))
        .mapToInt(line -> 1 + line.length() / SCREEN_COLUMNS)
        .sum();
  }
}
