package io.heapstats.cli;

import io.heapstats.ClassDelta;
import io.heapstats.HeapProfile;
import io.heapstats.Holding;
import io.heapstats.ProfileDiff;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Profiles and their differences, as tables of holders. */
final class HolderReports {
  /** What JSON calls the list. */
  static final String NAME = "holders";

  private static final int SHOWN_CLASSES = 3;

  /** A class is named beside the first if it has one part in so many of that one's bytes. */
  private static final int TELLING_PART = 10;

  private HolderReports() {}

  static Report top(HeapProfile profile, int limit) {
    Report report = table(profile.holdings(), limit);
    report.headline =
        Text.format("%,d instances, %,d bytes", profile.totalInstances(), profile.totalBytes());
    report.addTaking(profile.scope(), profile.engine(), profile.pause(), profile.takenAt());
    report.facts.put("totalInstances", profile.totalInstances());
    report.facts.put("totalBytes", profile.totalBytes());
    report.facts.put("unplacedBytes", profile.unplacedBytes());
    report.lead = profile.blindSpots().orElse("");
    report.facts.put("warnings", report.lead);
    return report;
  }

  /** The largest change is first, as in a difference of classes. */
  static Report changes(ProfileDiff diff, int limit) {
    List<Holding> holdings = new ArrayList<>(diff.holdings());
    holdings.sort(Comparator.comparingLong(it -> -Math.abs(it.bytes())));
    Report report = table(holdings, limit);
    // A trace speaks of a leak, so only a gain that could be one has it printed.
    report.shownTraces =
        !holdings.isEmpty() && holdings.get(0).bytes() >= Ledger.LEAST_GAIN ? 1 : 0;
    return report;
  }

  private static Report table(List<Holding> holdings, int limit) {
    Report report = new Report(NAME, "instances", "bytes", "name", "classes", "trace");
    report.hasTraces = true;
    holdings.stream()
        .limit(limit)
        .forEachOrdered(
            it ->
                report.add(
                    it.instances(),
                    it.bytes(),
                    it.name(),
                    names(it.classes()),
                    it.trace().toString()));
    report.omitted = holdings.size() - report.rows.size();
    return report;
  }

  /** The few that have most of a holder's bytes or of its change, and one of the application's. */
  static String names(List<ClassDelta> all) {
    List<ClassDelta> sorted = new ArrayList<>(all);
    sorted.sort(Comparator.comparingLong(it -> -Math.abs(it.bytes())));
    Stream<ClassDelta> largest =
        sorted.stream()
            .filter(it -> Math.abs(it.bytes()) >= Math.abs(sorted.get(0).bytes()) / TELLING_PART)
            .limit(SHOWN_CLASSES);
    Stream<ClassDelta> applications =
        sorted.stream().filter(it -> ClassNames.isApplications(it.info().displayName())).limit(1);
    return Stream.concat(largest, applications)
        .map(it -> it.info().displayName())
        .distinct()
        .collect(Collectors.joining(", "));
  }
}
