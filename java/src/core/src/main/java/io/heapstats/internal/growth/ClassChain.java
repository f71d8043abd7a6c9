package io.heapstats.internal.growth;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Who holds what one class has gained, as far as the references between classes can tell. */
public final class ClassChain {
  private static final int MAX_CHAIN = 12;
  private static final int MAX_CANDIDATES = 3;

  private ClassChain() {}

  /** Follows the references upwards, by way of {@code growing} classes if it can. */
  public static String of(HeapClass start, List<ReferenceCount> references, Set<Long> growing) {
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
    return Text.printable(names(chain, MAX_CHAIN, " <- ") + candidates);
  }

  /** Whether it is the inside of some collection, which is then the holder with the most bytes. */
  private static boolean isPart(HeapClass type) {
    return !type.isApplications() && (type.name.contains("$") || type.name.startsWith("[L"));
  }

  private static String names(List<HeapClass> classes, int limit, String separator) {
    return classes.stream().limit(limit).map(HeapClass::displayName).collect(joining(separator));
  }
}
