package io.heapstats;

import static java.util.Comparator.comparingLong;

import io.heapstats.internal.Text;
import io.heapstats.internal.TextTable;
import io.heapstats.internal.monitor.Rise;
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
final class GrowthMessage {
  private static final int SHOWN_ROWS = 8;
  private static final int SHOWN_CAUSES = 2;

  private GrowthMessage() {}

  /** {@code classes} and {@code loaders} have the most gained first, and are not both empty. */
  static String of(List<Growth> classes, Map<LoaderInfo, Rise> loaders, long live, long max) {
    StringJoiner text = new StringJoiner("\n\n");
    List<Rise> rises = classes.stream().map(it -> it.rise).collect(Collectors.toList());
    text.add(headline(rises, loaders.values(), live, max));
    TextTable table = new TextTable(3, "gained", "a minute", "for", "what");
    classes.stream().limit(SHOWN_ROWS).forEach(it -> row(table, it.rise, it.info().displayName()));
    loaders.entrySet().stream()
        .limit(SHOWN_CAUSES)
        .forEach(it -> row(table, it.getValue(), "all classes of loader " + it.getKey()));
    text.add(table.toString());
    holders(classes).forEach(text::add);
    sites(classes).forEach(text::add);
    return text.toString();
  }

  static String headline(Collection<Rise> classes, Collection<Rise> loaders, long live, long max) {
    long rate = Math.max(perMinute(classes), perMinute(loaders));
    return Text.format(
        "The heap keeps growing, by %s a minute. It is %s full, and will be full in about %s.",
        Text.bytes(rate), Text.percent(live, max), timeLeft(max - live, rate));
  }

  private static long perMinute(Collection<Rise> rises) {
    return rises.stream().mapToLong(rise -> rise.perMinute).sum();
  }

  static String timeLeft(long room, long perMinute) {
    return Text.time((long) (60_000.0 * Math.max(0, room) / perMinute));
  }

  private static void row(TextTable table, Rise rise, String what) {
    table.row(Text.bytes(rise.gained), Text.bytes(rise.perMinute), Text.time(rise.millis), what);
  }

  /** One trace for each holder, however many of the classes it holds. */
  private static Stream<String> holders(List<Growth> classes) {
    Map<String, List<LeakTrace>> byHolder = new LinkedHashMap<>();
    Map<LeakTrace, Long> gains = new LinkedHashMap<>();
    for (Growth growth : classes) {
      for (LeakTrace trace : growth.traces()) {
        byHolder
            .computeIfAbsent(trace.path.formUpToCollection(), form -> new ArrayList<>())
            .add(trace);
        gains.put(trace, Math.min(trace.bytes, growth.bytesGained()));
      }
    }
    if (!byHolder.isEmpty()) {
      return weightiest(byHolder.values(), trace -> gains.getOrDefault(trace, 0L))
          .map(alike -> "It is held like this. " + Collections.min(alike, LeakTrace.MOST_TELLING));
    }
    String chains =
        classes.stream()
            .flatMap(growth -> growth.holders().stream())
            .limit(SHOWN_CAUSES)
            .collect(Collectors.joining("\n  "));
    String remedy = "For a trace, raise heapstats.pause.limit or heapstats.memory.budget.";
    return Stream.of(
        chains.isEmpty()
            ? "The budgets allowed no look at who holds it. " + remedy
            : "By class, it is held like this:\n\n  " + chains + "\n\n" + remedy);
  }

  /** One stack for each line of the application's. */
  private static Stream<String> sites(List<Growth> classes) {
    Map<List<String>, List<AllocationSite>> byLine = new LinkedHashMap<>();
    for (Growth growth : classes) {
      for (AllocationSite site : growth.allocationSites()) {
        List<String> line =
            site.frames().stream()
                .skip(site.applicationFrame())
                .limit(1)
                .collect(Collectors.toList());
        byLine.computeIfAbsent(line, key -> new ArrayList<>()).add(site);
      }
    }
    return weightiest(byLine.values(), AllocationSite::bytes)
        .map(
            alike ->
                new AllocationSite(
                    Collections.max(alike, comparingLong(AllocationSite::bytes)).frames(),
                    alike.stream().mapToLong(AllocationSite::bytes).sum(),
                    alike.stream().mapToLong(AllocationSite::samples).sum()))
        .map(site -> "It is allocated here: " + site);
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
