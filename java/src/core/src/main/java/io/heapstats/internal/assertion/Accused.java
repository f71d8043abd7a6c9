package io.heapstats.internal.assertion;

import io.heapstats.internal.trace.OwnObjects;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The holders that have gained in one trial, in the order in which a failure names them. */
final class Accused {
  private static final int SHOWN = 3;

  /** By the form of its path, one trace for each holder. */
  private final Map<String, Trace> holders = new LinkedHashMap<>();

  /** The traces that are shown only if no other is left. */
  private final List<Trace> doubtful = new ArrayList<>();

  /** Why something has grown and no holder can be named; empty if there is no such growth. */
  private final String excuse;

  Accused() {
    this("");
  }

  private Accused(String excuse) {
    this.excuse = excuse;
  }

  static Accused unknown(String reason) {
    return new Accused("There is no trace. " + reason);
  }

  /** Of the paths through each holder, it takes the most telling. */
  static Accused of(List<Trace> grown) {
    Accused accused = new Accused();
    grown.stream().sorted(Trace.MOST_TELLING).forEachOrdered(accused::add);
    return accused;
  }

  void add(Trace trace) {
    if (!OwnObjects.areBehind(trace.path) && !trace.path.endsInLiteral()) {
      holders.putIfAbsent(trace.path.formUpToCollection(), trace);
    }
  }

  /** It fails the check like any other, but is not named beside a holder that is sure. */
  void addDoubtful(Trace trace) {
    add(trace);
    doubtful.add(trace);
  }

  boolean isEmpty() {
    return holders.isEmpty() && excuse.isEmpty();
  }

  /** Acquits those that have not gained in that trial too, if it could see who has. */
  void confirmWith(Accused earlier) {
    if (earlier.excuse.isEmpty()) {
      holders.keySet().retainAll(earlier.holders.keySet());
    }
  }

  @Override
  public String toString() {
    List<Trace> named = new ArrayList<>(holders.values());
    if (!doubtful.containsAll(named)) {
      named.removeAll(doubtful);
    }
    return excuse
        + named.stream().limit(SHOWN).map(Trace::toString).collect(Collectors.joining("\n\n"));
  }
}
