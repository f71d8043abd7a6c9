package io.heapstats;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;

/** Who holds what one class has gained. */
final class Holders {
  static final Holders UNKNOWN = new Holders(emptyList(), emptyList(), Collections.emptyMap());

  private static final int MAX_TRACES = 2;
  private static final int MAX_CHAIN = 12;
  private static final int MAX_CANDIDATES = 3;

  final List<LeakTrace> traces;
  final List<String> texts;

  /** The bytes at the end of each path of the graph, by the hash of its form. */
  private final Map<Integer, Long> footprint;

  private Holders(List<LeakTrace> traces, List<String> texts, Map<Integer, Long> footprint) {
    this.traces = Collections.unmodifiableList(traces);
    this.texts = Collections.unmodifiableList(texts);
    this.footprint = footprint;
  }

  /**
   * Of all {@code paths} to a class, those that have grown most since {@code earlier}. With no
   * earlier graph, those whose size is nearest to what the class has gained.
   */
  static Holders among(List<LeakTrace> paths, long gained, Holders earlier) {
    Map<Integer, Long> footprint = new HashMap<>();
    paths.forEach(it -> footprint.put(it.path.form().hashCode(), it.bytes));
    ToDoubleFunction<LeakTrace> fit =
        earlier.footprint.isEmpty()
            ? it -> (double) Math.min(it.bytes, gained) / Math.max(it.bytes, gained)
            : it -> it.bytes - earlier.footprint.getOrDefault(it.path.form().hashCode(), 0L);
    double best = paths.stream().mapToDouble(fit).max().orElse(0);
    List<LeakTrace> traces =
        paths.stream()
            .filter(it -> best > 0 && fit.applyAsDouble(it) >= best / 3)
            .sorted(Comparator.comparingDouble(fit).reversed())
            .limit(MAX_TRACES)
            .collect(toList());
    return new Holders(
        traces, traces.stream().map(LeakTrace::toString).collect(toList()), footprint);
  }

  /** Follows the references between classes upwards, by way of {@code growing} ones if it can. */
  static Holders byClass(ClassInfo start, List<ReferenceStats> references, Set<Long> growing) {
    Map<ClassInfo, List<ReferenceStats>> into =
        references.stream().collect(groupingBy(ReferenceStats::to));
    List<ClassInfo> chain = new ArrayList<>(Collections.singleton(start));
    String candidates = "";
    while (chain.size() < MAX_CHAIN) {
      ClassInfo last = chain.get(chain.size() - 1);
      List<ClassInfo> holders =
          into.getOrDefault(last, emptyList()).stream()
              .map(ReferenceStats::from)
              .filter(from -> !chain.contains(from))
              .sorted(Comparator.comparing(from -> !growing.contains(from.id())))
              .collect(toList());
      List<ClassInfo> own = holders.stream().filter(Holders::isApplications).collect(toList());
      if (holders.isEmpty()) {
        break;
      } else if (!growing.contains(holders.get(0).id()) && !isPart(last) && own.size() > 1) {
        // One of many instances has grown, and classes cannot tell which.
        String more = own.size() > MAX_CANDIDATES ? ", ..." : "";
        candidates = " <- one of " + names(own, MAX_CANDIDATES, ", ") + more;
        break;
      }
      boolean isPlain = growing.contains(holders.get(0).id()) || isPart(last) || own.isEmpty();
      ClassInfo next = isPlain ? holders.get(0) : own.get(0);
      chain.add(next);
      if (isApplications(next) && !growing.contains(next.id())) {
        break;
      }
    }
    String text = Text.printable(names(chain, MAX_CHAIN, " <- ") + candidates);
    return new Holders(emptyList(), Collections.singletonList(text), Collections.emptyMap());
  }

  private static boolean isApplications(ClassInfo type) {
    return ClassNames.isApplications(type.displayName());
  }

  /** Whether it is the inside of some collection, which is then the holder with the most bytes. */
  private static boolean isPart(ClassInfo type) {
    return !isApplications(type) && (type.name().contains("$") || type.name().startsWith("[L"));
  }

  private static String names(List<ClassInfo> classes, int limit, String separator) {
    return classes.stream().limit(limit).map(ClassInfo::displayName).collect(joining(separator));
  }
}
