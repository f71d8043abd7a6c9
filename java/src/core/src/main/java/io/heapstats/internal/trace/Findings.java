package io.heapstats.internal.trace;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.ContentRow;
import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** One answer of a graph, decoded. Each method reads it as one kind of answer. */
public final class Findings {
  private final Rows rows;
  private final List<Found> all = new ArrayList<>();
  private final String caveat;

  private static final class Found {
    final TraceRow row;
    final LeakPath path;

    Found(TraceRow row, Rows rows) {
      List<Hop> hops = new ArrayList<>();
      for (int i = 0; i < row.hopsLength(); i++) {
        hops.add(new Hop(row.hops(i), rows, true));
      }
      RootKind kind = RootKind.of(row.root());
      this.row = row;
      this.path =
          new LeakPath(new Root(kind, row.thread(), row.method(), hops.get(0).what()), hops);
    }
  }

  public Findings(byte[] message, String caveat) {
    io.heapstats.internal.schema.Findings source = Messages.of(message).findings();
    this.rows = new Rows(source.classList());
    this.caveat = caveat;
    for (int i = 0; i < source.tracesLength(); i++) {
      all.add(new Found(source.traces(i), rows));
    }
  }

  /** The trace of an object that survives with no path to it. */
  public static Trace unknown(String className, String caveat) {
    List<Hop> none = Collections.emptyList();
    LeakPath path = new LeakPath(new Root(RootKind.UNKNOWN, null, null, className), none);
    return new Trace(
        className + " is still alive.", path, 1, 0, 0, Collections.emptyList(), caveat);
  }

  /** The holders of one object. The first has the rest as its others. */
  public List<Trace> holders() {
    return holders(all);
  }

  public Map<Integer, Trace> holderByTarget() {
    Map<Integer, Trace> traces = new HashMap<>();
    all.stream()
        .collect(groupingBy(found -> found.row.target()))
        .forEach((target, its) -> traces.put(target, holders(its).get(0)));
    return traces;
  }

  private List<Trace> holders(List<Found> found) {
    // A thread that has to end takes all else that it holds with it.
    Map<String, Found> ending = new HashMap<>();
    for (Found it : found) {
      if (it.path.isByWholeThread()) {
        ending.putIfAbsent(it.path.root.thread, it);
      }
    }
    Set<String> fixes = new HashSet<>();
    List<Found> distinct =
        found.stream()
            .filter(it -> ending.getOrDefault(it.path.root.thread, it) == it)
            .filter(it -> fixes.add(it.path.formUpToLeak()))
            .collect(toList());
    List<Trace> traces =
        distinct.stream().map(it -> holder(it, Collections.emptyList())).collect(toList());
    if (!traces.isEmpty()) {
      traces.set(0, holder(distinct.get(0), new ArrayList<>(traces.subList(1, traces.size()))));
    }
    return Collections.unmodifiableList(traces);
  }

  private Trace holder(Found found, List<Trace> others) {
    Hop end = found.path.end();
    TraceRow row = found.row;
    String classes = end.loader == null ? "" : Text.count(end.loaderClasses, "class") + " and ";
    String headline =
        end.what() + " is still alive, with " + classes + Text.bytes(row.retainedBytes()) + ".";
    headline +=
        row.count() > 1 ? Text.format(" %,d references hold it like this one:", row.count()) : "";
    return new Trace(
        headline, found.path, row.count(), row.bytes(), row.retainedBytes(), others, caveat);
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

  public List<Suspect> suspects(long totalBytes) {
    List<Suspect> suspects = new ArrayList<>();
    for (Found found : all) {
      if (OwnObjects.areBehind(found.path)) {
        continue;
      }
      TraceRow row = found.row;
      Hop end = found.path.end();
      String subject =
          row.count() == 1
              ? end.what() + " retains"
              : Text.format("%,d instances of %s retain", row.count(), end.type);
      String headline =
          Text.format(
              "%s %s, %d %% of the heap:",
              subject, Text.bytes(row.retainedBytes()), 100 * row.retainedBytes() / totalBytes);
      List<ClassCount> contents = new ArrayList<>();
      for (int i = 0; i < row.contentsLength(); i++) {
        ContentRow content = row.contents(i);
        contents.add(
            new ClassCount(rows.classes.get(content.type()), content.instances(), content.bytes()));
      }
      suspects.add(new Suspect(merged(headline, Collections.singletonList(found)), contents));
    }
    return Collections.unmodifiableList(suspects);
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
