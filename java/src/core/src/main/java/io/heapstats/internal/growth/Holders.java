package io.heapstats.internal.growth;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Who holds what one class has gained. */
public final class Holders {
  public static final Holders UNKNOWN = new Holders(emptyList(), emptyList(), Footprint.NONE);

  private static final int MAX_CHAIN = 12;
  private static final int MAX_CANDIDATES = 3;

  public final List<Trace> traces;
  public final List<String> texts;

  private final Footprint footprint;

  private Holders(List<Trace> traces, List<String> texts, Footprint footprint) {
    this.traces = Collections.unmodifiableList(traces);
    this.texts = Collections.unmodifiableList(texts);
    this.footprint = footprint;
  }

  /**
   * Of all {@code paths} to a class, those that have what it has gained; see {@link
   * Footprint#next}.
   */
  public static Holders among(List<Trace> paths, long gained, Holders earlier) {
    // A hash stands for each path, as the monitor must keep little on the heap.
    Map<Integer, Trace> byKey = new HashMap<>();
    Map<Integer, Long> bytes = new LinkedHashMap<>();
    for (Trace trace : paths) {
      int key = trace.path.form().hashCode();
      byKey.putIfAbsent(key, trace);
      bytes.putIfAbsent(key, trace.bytes);
    }
    Footprint footprint = earlier.footprint.next(bytes, gained);
    List<Trace> traces =
        Messages.map(footprint.blamed, key -> Objects.requireNonNull(byKey.get(key)));
    return new Holders(traces, Messages.map(traces, Trace::toString), footprint);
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
    return new Holders(emptyList(), Collections.singletonList(text), Footprint.NONE);
  }

  /** Whether it is the inside of some collection, which is then the holder with the most bytes. */
  private static boolean isPart(HeapClass type) {
    return !type.isApplications() && (type.name.contains("$") || type.name.startsWith("[L"));
  }

  private static String names(List<HeapClass> classes, int limit, String separator) {
    return classes.stream().limit(limit).map(HeapClass::displayName).collect(joining(separator));
  }
}
