package io.heapstats.web.internal;

import io.heapstats.Results;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Whether something is wrong, and whose it is. The page, reports and the command line all have it
 * from here.
 */
public final class Verdict {
  private static final int MOST_FINDINGS = 8;
  private static final int MOST_OVER = 3;

  /** The worst that still holds, or else the word that nothing does or that it cannot be told. */
  public final Finding first;

  /** The rest, worst first, and then the latest of those that are over. */
  public final List<Finding> others = new ArrayList<>();

  public final Trend trend;

  /** How the run has ended, or why its monitor is not looking. It may be empty. */
  public final String ending;

  /** Of one run of a recording, by the page's own measure of growth. */
  public static Verdict of(RecordedSource run) {
    return of(run, Measure.USUAL);
  }

  public static Verdict of(RecordedSource run, Measure measure) {
    return new Verdict(run, new Series(run, measure).trend());
  }

  Verdict(Source source, Trend trend) {
    this.trend = trend;
    List<Finding> all = new ArrayList<>(IncidentFindings.in(source, trend));
    all.addAll(GrowthFindings.in(source, trend));
    all.addAll(AlertFindings.in(source, trend));
    all.stream()
        .filter(it -> it.level != Finding.Level.OVER)
        .sorted(Comparator.comparing(it -> it.kind))
        .limit(MOST_FINDINGS)
        .forEachOrdered(others::add);
    first = others.isEmpty() ? withoutFindings(source, trend) : others.remove(0);
    all.stream()
        .filter(it -> it.level == Finding.Level.OVER)
        .sorted(Comparator.comparing((Finding it) -> Objects.requireNonNull(it.time)).reversed())
        .limit(MOST_OVER)
        .forEachOrdered(others::add);
    // An ending has the monitor's last word in it.
    ending = source.ending().orElse(source.blindness().orElse(""));
  }

  /** The first, and then the others. */
  public List<Finding> findings() {
    List<Finding> all = new ArrayList<>(others);
    all.add(0, first);
    return all;
  }

  private static Finding withoutFindings(Source source, Trend trend) {
    int snapshots = source.snapshotCount();
    int least = trend.isMonitors ? Rise.LEAST_VALUES : ProfileSeries.LEAST_PROFILES;
    if (source.blindness().isPresent()) {
      return unknown(trend, "It cannot be told what grows, as there are no new snapshots.");
    } else if (trend.judgedSnapshots >= least) {
      return steady(trend, "Nothing keeps growing.", Text.count(snapshots, "snapshot"));
    } else if (trend.judgedProfiles >= ProfileSeries.LEAST_PROFILES) {
      return steady(trend, "No holder keeps growing.", Text.count(trend.judgedProfiles, "profile"));
    } else if (snapshots <= source.profiles().size()
        && !source.isLive()
        && !source.profiles().isEmpty()) {
      return largest(trend, source.profiles().get(source.profiles().size() - 1));
    }
    return unknown(
            trend,
            source.isLive()
                ? "It is too early to tell what grows."
                : "It cannot be told what grows.")
        .say(
            Text.format(
                "That takes %d snapshots of live objects, and it has %d.",
                least, trend.judgedSnapshots));
  }

  private static Finding steady(Trend trend, String headline, String basis) {
    return new Finding(Finding.Kind.NONE, Finding.Level.STEADY, trend.time, headline)
        .say("That is over " + basis + ".");
  }

  private static Finding unknown(Trend trend, String headline) {
    return new Finding(Finding.Kind.NONE, Finding.Level.UNKNOWN, trend.time, headline);
  }

  private static Finding largest(Trend trend, KeptProfile profile) {
    String headline =
        Results.of(profile.content()).holdings().stream()
            .findFirst()
            .map(
                it ->
                    Text.format(
                        "The largest holder is %s, with %s of %s.",
                        Finding.shortName(it.name(), it.field().isPresent()),
                        Text.bytes(it.bytes()),
                        Text.bytes(profile.totalBytes)))
            .orElse("It cannot be told what grows.");
    return unknown(trend, headline).say("It takes three profiles to tell what grows.");
  }

  Object view() {
    Map<String, @Nullable Object> view = first.view();
    view.put("detail", (first.detail() + " " + ending).trim());
    view.put("others", Json.array(others, Finding::view));
    return view;
  }
}
