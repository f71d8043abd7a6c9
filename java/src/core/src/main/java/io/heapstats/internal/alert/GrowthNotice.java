package io.heapstats.internal.alert;

import static java.util.Comparator.comparingLong;

import io.heapstats.internal.growth.GrowingClass;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.growth.Site;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words an alert of growth: what, how fast, how long it can go on, who holds it, who makes it. */
public final class GrowthNotice {
  private static final int SHOWN_ROWS = 8;
  private static final int SHOWN_CAUSES = 2;

  private GrowthNotice() {}

  /**
   * {@code classes} are those of {@code rises}, most gained first. Some class or loader has risen.
   */
  public static Notice of(List<GrowingClass> classes, Rises rises, long maxHeap) {
    TextTable table = new TextTable(3, "gained", "a minute", "for", "what");
    classes.stream().limit(SHOWN_ROWS).forEach(it -> row(table, it.rise, it.type.displayName()));
    rises.loaders.entrySet().stream()
        .limit(SHOWN_CAUSES)
        .forEach(it -> row(table, it.getValue(), "all classes of loader " + it.getKey()));
    List<Trace> traces = traces(classes);
    List<Site> sites = sites(classes);

    StringJoiner evidence = new StringJoiner("\n\n").add(table.toString());
    traces.forEach(trace -> evidence.add("It is held like this. " + trace));
    if (traces.isEmpty()) {
      evidence.add(inPlaceOfTraces(classes));
    }
    sites.forEach(site -> evidence.add("It is allocated here: " + site));
    return Notice.of(AlertKind.GROWTH, headline(rises, maxHeap), evidence.toString())
        .withClass(classes.isEmpty() ? null : classes.get(0).type.displayName())
        .withHolderOf(traces.isEmpty() ? null : traces.get(0))
        .withRate(rises.bytesPerMinute())
        .withSites(sites);
  }

  public static String headline(Rises rises, long maxHeap) {
    long rate = rises.bytesPerMinute();
    return Text.format(
        "The heap keeps growing, by %s a minute. It is %s full, and will be full in about %s.",
        Text.bytes(rate),
        Text.percent(rises.liveBytes, maxHeap),
        Text.timeToFill(maxHeap - rises.liveBytes, rate));
  }

  private static void row(TextTable table, Rise rise, String what) {
    table.row(Text.bytes(rise.gained), Text.bytes(rise.perMinute), Text.time(rise.millis), what);
  }

  /** One trace for each of the main holders, however many of the classes it holds. */
  private static List<Trace> traces(List<GrowingClass> classes) {
    Map<String, List<Trace>> byHolder = new LinkedHashMap<>();
    Map<Trace, Long> gains = new LinkedHashMap<>();
    for (GrowingClass growth : classes) {
      for (Trace trace : growth.holders.traces) {
        byHolder
            .computeIfAbsent(trace.path.formUpToCollection(), form -> new ArrayList<>())
            .add(trace);
        gains.put(trace, Math.min(trace.bytes, growth.rise.gained));
      }
    }
    return weightiest(byHolder.values(), trace -> gains.getOrDefault(trace, 0L))
        .map(alike -> Collections.min(alike, Trace.MOST_TELLING))
        .collect(Collectors.toList());
  }

  private static String inPlaceOfTraces(List<GrowingClass> classes) {
    String chains =
        classes.stream()
            .flatMap(growth -> growth.holders.texts.stream())
            .limit(SHOWN_CAUSES)
            .collect(Collectors.joining("\n  "));
    String remedy = "For a trace, raise heapstats.pause.limit or heapstats.memory.budget.";
    return chains.isEmpty()
        ? "The budgets allowed no look at who holds it. " + remedy
        : "By class, it is held like this:\n\n  " + chains + "\n\n" + remedy;
  }

  /** One stack for each of the main lines of the application's. */
  private static List<Site> sites(List<GrowingClass> classes) {
    Map<List<String>, List<Site>> byLine = new LinkedHashMap<>();
    for (GrowingClass growth : classes) {
      for (Site site : growth.sites) {
        List<String> line =
            site.frames.stream()
                .skip(site.applicationFrame())
                .limit(1)
                .collect(Collectors.toList());
        byLine.computeIfAbsent(line, key -> new ArrayList<>()).add(site);
      }
    }
    return weightiest(byLine.values(), site -> site.bytes)
        .map(
            alike ->
                new Site(
                    Collections.max(alike, comparingLong(site -> site.bytes)).frames,
                    alike.stream().mapToLong(site -> site.bytes).sum(),
                    alike.stream().mapToLong(site -> site.samples).sum()))
        .collect(Collectors.toList());
  }

  /** The group with the most weight, and the next if it has a quarter as much. */
  private static <T> Stream<List<T>> weightiest(
      Collection<List<T>> groups, ToLongFunction<T> weight) {
    ToLongFunction<List<T>> total = group -> group.stream().mapToLong(weight).sum();
    long most = groups.stream().mapToLong(total).max().orElse(0);
    return groups.stream()
        .filter(group -> total.applyAsLong(group) >= most / 4)
        .sorted(comparingLong(total).reversed())
        .limit(SHOWN_CAUSES);
  }
}
