package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The holders of one object, each of which keeps it alive once the marked links of those before it
 * are cut.
 *
 * <p>A graph gives the best path to each reference that leads to the object. Such a path may go
 * through a link that another has marked, and hide a longer one that does not. So the graph is
 * asked again without the marked links.
 */
public final class Holders {
  /** Each round searches the whole heap a few times. */
  private static final int ROUNDS = 4;

  private final List<Found> distinct = new ArrayList<>();
  private final Set<String> fixes = new HashSet<>();

  /** See {@link NativeGraph#holdersWithout}. */
  public interface Search {
    Findings without(long object, long[] cuts);
  }

  private Holders() {}

  /** The first trace has the rest as its others. With no {@code search}, it looks no further. */
  static List<Trace> of(List<Found> found, @Nullable Search search, String caveat) {
    Holders holders = new Holders();
    boolean mayHideMore = holders.add(found);
    for (int round = 0; search != null && mayHideMore && round < ROUNDS; round++) {
      List<Found> more =
          new ArrayList<>(search.without(found.get(0).path.end().edgeTo, holders.cuts()).all());
      // What holds only for a moment is named only if nothing else holds.
      more.removeIf(it -> it.path.root.kind == RootKind.CALLER || !it.path.root.kind.isLasting());
      int before = holders.distinct.size();
      mayHideMore = holders.add(more) && holders.distinct.size() > before;
    }
    boolean isCutShort = mayHideMore && search != null;
    return holders.traces(
        (isCutShort ? "It may have still more holders. " + caveat : caveat).trim());
  }

  /** Returns whether cutting the marked links may bring other holders to light. */
  private boolean add(List<Found> found) {
    // A thread that has to end takes all else that it holds with it.
    Map<String, Found> ending = new HashMap<>();
    found.stream()
        .filter(it -> it.path.isByWholeThread())
        .forEach(it -> ending.putIfAbsent(it.path.root.thread, it));
    boolean mayHideMore = false;
    for (Found it : found) {
      if (ending.getOrDefault(it.path.root.thread, it) != it
          || distinct.stream().anyMatch(earlier -> isCutBy(it.path, earlier.path))) {
        mayHideMore = true;
      } else {
        mayHideMore |= !it.path.markedHop().isInside;
        if (fixes.add(it.path.formUpToLeak())) {
          distinct.add(it);
        }
      }
    }
    return mayHideMore;
  }

  private static boolean isCutBy(LeakPath path, LeakPath earlier) {
    Hop cut = earlier.markedHop();
    return path.hops.stream()
        .anyMatch(hop -> hop.edgeFrom == cut.edgeFrom && hop.edgeTo == cut.edgeTo);
  }

  private long[] cuts() {
    return distinct.stream()
        .map(it -> it.path.markedHop())
        .flatMapToLong(hop -> LongStream.of(hop.edgeFrom, hop.edgeTo))
        .toArray();
  }

  private List<Trace> traces(String caveat) {
    List<Trace> traces =
        new ArrayList<>(Messages.map(distinct, it -> trace(it, Collections.emptyList(), caveat)));
    if (!traces.isEmpty()) {
      traces.set(
          0, trace(distinct.get(0), new ArrayList<>(traces.subList(1, traces.size())), caveat));
    }
    return Collections.unmodifiableList(traces);
  }

  private static Trace trace(Found found, List<Trace> others, String caveat) {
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
}
