package io.heapstats.internal.trace;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** One answer of a graph, decoded. Each method reads it as one kind of answer. */
public final class Findings {
  private static final int MOST_SEARCHED = 8;

  private final List<Found> all = new ArrayList<>();
  private final String caveat;

  public Findings(byte[] message, String caveat) {
    io.heapstats.internal.schema.Findings source = Messages.of(message).findings();
    Rows rows = new Rows(source.classList());
    this.caveat = caveat;
    for (int i = 0; i < source.tracesLength(); i++) {
      all.add(new Found(source.traces(i), rows));
    }
  }

  /** The trace of an object that survives with no path to it. */
  public static Trace unknown(String className, String caveat) {
    List<Hop> none = Collections.emptyList();
    LeakPath path = new LeakPath(new Root(RootKind.UNKNOWN, null, null, className), none, null);
    return new Trace(
        className + " is still alive.", path, 1, 0, 0, Collections.emptyList(), caveat);
  }

  /** The holders of one object. The first has the rest as its others. */
  public List<Trace> holders(Holders.Search search) {
    return Holders.of(all, search, caveat);
  }

  /** For many objects, it looks no further than the holders that it has. */
  public Map<Integer, Trace> holderByTarget(Holders.Search search) {
    Map<Integer, List<Found>> byTarget =
        all.stream().collect(groupingBy(found -> found.row.target()));
    Map<Integer, Trace> traces = new HashMap<>();
    byTarget.forEach(
        (target, its) ->
            traces.put(
                target,
                Holders.of(its, byTarget.size() <= MOST_SEARCHED ? search : null, caveat).get(0)));
    return traces;
  }

  List<Found> all() {
    return all;
  }

  /** The merged paths to many objects. */
  public List<Trace> paths() {
    List<Trace> traces = new ArrayList<>();
    for (List<Found> alike : mostBytesFirst()) {
      String instances =
          Text.count(sum(alike, TraceRow::count), "instance")
              + " of "
              + alike.get(0).path.end().type;
      traces.add(
          merged(
              instances + ", with " + Text.bytes(sum(alike, TraceRow::retainedBytes)) + ":",
              alike));
    }
    return Collections.unmodifiableList(traces);
  }

  /** The path to one object. */
  public Trace pathToOne() {
    Found found = all.get(0);
    String retained = Text.bytes(found.row.retainedBytes());
    return merged(found.path.end().what() + " retains " + retained + ":", all).neutral();
  }

  /** Most bytes to gain first, without the library's own. */
  public List<Saving> savings() {
    return all.stream()
        .filter(it -> !OwnObjects.areBehind(it.path))
        .map(Saving::new)
        .collect(toList());
  }

  /** The paths that have grown in {@code runs}. */
  public List<Trace> growth(long runs) {
    List<Trace> traces = new ArrayList<>();
    for (List<Found> alike : mostBytesFirst()) {
      long count = sum(alike, TraceRow::count);
      String added =
          (count == 0 ? "" : Text.count(count, "instance") + " and ")
              + Text.bytes(sum(alike, TraceRow::bytes));
      String type = alike.get(0).path.end().type;
      traces.add(
          merged(Text.format("%s grew by %s in %s:", type, added, Text.count(runs, "run")), alike));
    }
    return traces;
  }

  /**
   * They blame nobody.
   *
   * @param isOfThisJvm whether its threads can still be asked where they wait
   */
  public Suspects suspects(long totalBytes, boolean isOfThisJvm) {
    List<Suspect> suspects = new ArrayList<>();
    for (int first = 0, end = 1; first < all.size(); first = end++) {
      while (end < all.size() && all.get(end).row.isSharer()) {
        end++;
      }
      if (!OwnObjects.areBehind(all.get(first).pathThroughPile())) {
        suspects.add(SuspectWords.of(all.subList(first, end), totalBytes, isOfThisJvm, caveat));
      }
    }
    return new Suspects(suspects, totalBytes);
  }

  private Trace merged(String headline, List<Found> alike) {
    long retained = sum(alike, TraceRow::retainedBytes);
    return new Trace(
        headline,
        alike.get(0).path,
        sum(alike, TraceRow::count),
        sum(alike, TraceRow::bytes),
        retained,
        Collections.emptyList(),
        caveat);
  }

  private List<List<Found>> mostBytesFirst() {
    List<List<Found>> groups = new ArrayList<>(byForm(all));
    groups.sort(Comparator.comparingLong(alike -> -sum(alike, TraceRow::bytes)));
    return groups;
  }

  private static Collection<List<Found>> byForm(List<Found> found) {
    return found.stream()
        .collect(groupingBy(it -> it.path.form(), LinkedHashMap::new, toList()))
        .values();
  }

  private static long sum(List<Found> alike, ToLongFunction<TraceRow> figure) {
    return alike.stream().mapToLong(found -> figure.applyAsLong(found.row)).sum();
  }
}
