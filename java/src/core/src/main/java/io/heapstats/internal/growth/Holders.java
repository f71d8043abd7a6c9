package io.heapstats.internal.growth;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Who holds what one class has gained. */
public final class Holders {
  public static final Holders UNKNOWN =
      new Holders(emptyList(), emptyList(), Collections.emptyMap());

  private static final int MAX_TRACES = 2;
  private static final int MAX_CHAIN = 12;
  private static final int MAX_CANDIDATES = 3;

  public final List<Trace> traces;
  public final List<String> texts;

  /** The bytes at the end of each path of the graph, by the hash of its form. */
  private final Map<Integer, Long> footprint;

  private Holders(List<Trace> traces, List<String> texts, Map<Integer, Long> footprint) {
    this.traces = Collections.unmodifiableList(traces);
    this.texts = Collections.unmodifiableList(texts);
    this.footprint = footprint;
  }

  /**
   * Of all {@code paths} to a class, those that have grown most since {@code earlier}. With no
   * earlier graph, those whose size is nearest to what the class has gained.
   */
  public static Holders among(List<Trace> paths, long gained, Holders earlier) {
    Map<Integer, Long> footprint = new HashMap<>();
    paths.forEach(it -> footprint.put(it.path.form().hashCode(), it.bytes));
    ToDoubleFunction<Trace> fit =
        earlier.footprint.isEmpty()
            ? it -> (double) Math.min(it.bytes, gained) / Math.max(it.bytes, gained)
            : it -> it.bytes - earlier.footprint.getOrDefault(it.path.form().hashCode(), 0L);
    double best = paths.stream().mapToDouble(fit).max().orElse(0);
    List<Trace> traces =
        paths.stream()
            .filter(it -> best > 0 && fit.applyAsDouble(it) >= best / 3)
            .sorted(Comparator.comparingDouble(fit).reversed())
            .limit(MAX_TRACES)
            .collect(toList());
    return new Holders(traces, traces.stream().map(Trace::toString).collect(toList()), footprint);
  }

  /** Follows the references between classes upwards, by way of {@code growing} ones if it can. */
  public static Holders byClass(
      HeapClass start, List<ReferenceCount> references, Set<Long> growing) {
    Map<HeapClass, List<ReferenceCount>> into =
        references.stream().collect(groupingBy(it -> it.to));
    List<HeapClass> chain = new ArrayList<>(Collections.singleton(start));
    String candidates = "";
    while (chain.size() < MAX_CHAIN) {
      HeapClass last = chain.get(chain.size() - 1);
      List<HeapClass> holders =
          into.getOrDefault(last, emptyList()).stream()
              .map(it -> it.from)
              .filter(from -> !chain.contains(from))
              .sorted(Comparator.comparing(from -> !growing.contains(from.id)))
              .collect(toList());
      List<HeapClass> own = holders.stream().filter(HeapClass::isApplications).collect(toList());
      if (holders.isEmpty()) {
        break;
      } else if (!growing.contains(holders.get(0).id) && !isPart(last) && own.size() > 1) {
        // One of many instances has grown, and classes cannot tell which.
        String more = own.size() > MAX_CANDIDATES ? ", ..." : "";
        candidates = " <- one of " + names(own, MAX_CANDIDATES, ", ") + more;
        break;
      }
      boolean isPlain = growing.contains(holders.get(0).id) || isPart(last) || own.isEmpty();
      HeapClass next = isPlain ? holders.get(0) : own.get(0);
      chain.add(next);
      if (next.isApplications() && !growing.contains(next.id)) {
        break;
      }
    }
    String text = Text.printable(names(chain, MAX_CHAIN, " <- ") + candidates);
    return new Holders(emptyList(), Collections.singletonList(text), Collections.emptyMap());
  }

  /** Whether it is the inside of some collection, which is then the holder with the most bytes. */
  private static boolean isPart(HeapClass type) {
    return !type.isApplications() && (type.name.contains("$") || type.name.startsWith("[L"));
  }

  private static String names(List<HeapClass> classes, int limit, String separator) {
    return classes.stream().limit(limit).map(HeapClass::displayName).collect(joining(separator));
  }
}
