package io.heapstats.internal.live;

import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.graph.Sums;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.trace.Saving;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A graph whose indexes are built, so that each question takes a moment. */
public final class Exploration {
  public final Explorer explorer;
  public final List<Saving> waste;
  private final Map<Grouping, Sums> totals = new EnumMap<>(Grouping.class);

  /** What the graph before it has left; empty if there was none. */
  private final Map<Grouping, Sums> earlierTotals;

  /** When that graph was taken; 0 if there was none. */
  public final long earlierMillis;

  /** The graph of {@code earlier} may be closed. */
  public Exploration(Graph graph, @Nullable Exploration earlier) {
    explorer = new Explorer(graph);
    explorer.prepare();
    waste = explorer.waste();
    Stream.of(Grouping.values()).forEach(by -> totals.put(by, explorer.totals(by)));
    earlierTotals = earlier == null ? Collections.emptyMap() : earlier.totals;
    earlierMillis = earlier == null ? 0 : earlier.id();
  }

  /** When its graph was taken, in milliseconds since 1970. */
  public long id() {
    return explorer.graph.takenAtMillis();
  }

  public List<Sums.Row> totals(Grouping by) {
    return Objects.requireNonNull(totals.get(by)).rows();
  }

  /** Since the graph before it. Empty if there was none. */
  public Optional<List<Sums.Row>> changes(Grouping by) {
    return Optional.ofNullable(earlierTotals.get(by))
        .map(Objects.requireNonNull(totals.get(by))::since);
  }
}
