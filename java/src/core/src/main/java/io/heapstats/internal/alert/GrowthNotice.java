package io.heapstats.internal.alert;

import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.profile.Site;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import io.heapstats.internal.trace.LeakPath;
import io.heapstats.internal.trace.PileWords;
import io.heapstats.internal.trace.Trace;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Words an alert of growth: what, how fast, how long it can go on, who holds it, who makes it. */
public final class GrowthNotice {
  private static final int SHOWN_ROWS = 8;
  private static final int SHOWN_CAUSES = 2;

  /** A second cause is shown if it has one part in so many of the first one's bytes. */
  private static final int TELLING_PART = 4;

  private GrowthNotice() {}

  /** For one holder. {@code heapRate} is the bytes a minute of all that keep growing. */
  public static Notice ofHolder(Growing growth, long heapRate, long liveBytes, long maxHeap) {
    Trace trace = growth.traces.get(0);
    String headline =
        Text.format(
            "%s keeps growing, by %s a minute. The heap %s",
            subjectOf(growth),
            Text.bytes(growth.rise.perMinute),
            outlook(heapRate, liveBytes, maxHeap));
    TextTable table =
        new TextTable(3, "gained", "a minute", "instances", "in " + Text.time(growth.rise.millis));
    for (ClassCount row : growth.classes) {
      table.row(
          Text.bytes(row.bytes),
          Text.bytes(growth.perMinute(row)),
          Text.format("%,d", row.instances),
          row.type.displayName());
    }
    StringJoiner evidence = new StringJoiner("\n\n").add(trace.toString()).add(table.toString());
    return notice(headline, evidence, growth.sites)
        .withClass(growth.type.displayName())
        .withHolderOf(trace)
        .withRate(growth.rise.perMinute);
  }

  /**
   * For all that rises, where no profile has found a holder that does. {@code classes} are those of
   * {@code rises}, most gained first.
   */
  public static Notice ofClasses(List<Growing> classes, Rises rises, long maxHeap) {
    TextTable table = new TextTable(3, "gained", "a minute", "for", "what");
    classes.stream().limit(SHOWN_ROWS).forEach(it -> row(table, it.rise, it.type.displayName()));
    rises.loaders.entrySet().stream()
        .limit(SHOWN_CAUSES)
        .forEach(it -> row(table, it.getValue(), "all classes of loader " + it.getKey()));
    // The holder of another class would be taken for that of the first.
    Trace trace =
        classes.stream().limit(1).flatMap(it -> it.traces.stream()).findFirst().orElse(null);
    long rate = rises.bytesPerMinute();
    String headline =
        Text.format(
            "The heap keeps growing, by %s a minute. It %s",
            Text.bytes(rate), outlook(rate, rises.liveBytes, maxHeap));

    StringJoiner evidence = new StringJoiner("\n\n").add(table.toString());
    evidence.add(trace == null ? inPlaceOfTraces(classes) : "Lately, " + trace);
    List<Site> sites =
        classes.stream().flatMap(it -> it.sites.stream()).collect(Collectors.toList());
    return notice(headline, evidence, Site.byLine(sites))
        .withClass(classes.isEmpty() ? null : classes.get(0).type.displayName())
        .withHolderOf(trace)
        .withRate(rate);
  }

  /** What begins a sentence about that growth in this JVM. It is in the singular. */
  public static String subjectOf(Growing growth) {
    if (growth.holder == null) {
      return growth.type.displayName();
    }
    LeakPath path = growth.traces.get(0).path;
    String holder =
        path.field().isPresent()
            ? ClassNames.withoutPackage(growth.holder)
            : "What " + growth.holder + " holds";
    return new PileWords(path).threads().map(threads -> "The memory of " + threads).orElse(holder);
  }

  private static String outlook(long rate, long liveBytes, long maxHeap) {
    return Text.format(
        "is %s full, and will be full in about %s.",
        Text.percent(liveBytes, maxHeap), Text.timeToFill(maxHeap - liveBytes, rate));
  }

  /** {@code all} has the most bytes first. */
  private static Notice notice(String headline, StringJoiner evidence, List<Site> all) {
    List<Site> sites =
        all.stream()
            .filter(site -> site.bytes >= all.get(0).bytes / TELLING_PART)
            .limit(SHOWN_CAUSES)
            .collect(Collectors.toList());
    sites.forEach(site -> evidence.add("It is allocated here: " + site));
    return Notice.of(AlertKind.GROWTH, headline, evidence.toString()).withSites(sites);
  }

  private static void row(TextTable table, Rise rise, String what) {
    table.row(Text.bytes(rise.gained), Text.bytes(rise.perMinute), Text.time(rise.millis), what);
  }

  private static String inPlaceOfTraces(List<Growing> classes) {
    String chains =
        classes.stream()
            .flatMap(growth -> growth.texts.stream())
            .limit(SHOWN_CAUSES)
            .collect(Collectors.joining("\n  "));
    String remedy = "For a trace, raise heapstats.pause.limit or heapstats.memory.budget.";
    return chains.isEmpty()
        ? "The budgets allowed no look at who holds it. " + remedy
        : "By class, it is held like this:\n\n  " + chains + "\n\n" + remedy;
  }
}
