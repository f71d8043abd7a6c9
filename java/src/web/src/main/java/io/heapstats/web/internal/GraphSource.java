package io.heapstats.web.internal;

import io.heapstats.HeapGraph;
import io.heapstats.HeapSnapshot;
import io.heapstats.Results;
import io.heapstats.internal.live.Exploration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A graph from a file, and perhaps an earlier one to compare it with. */
public final class GraphSource extends Source {
  private final List<Moment> moments = new ArrayList<>();
  private final List<KeptProfile> profiles = new ArrayList<>();
  private final List<String> limitations = new ArrayList<>();
  private final Exploration exploration;
  private final Holdings holdings;

  /** It asks all that takes long. The graph of {@code earlier} may be closed. */
  public GraphSource(HeapGraph graph, @Nullable GraphSource earlier) {
    if (earlier != null) {
      moments.addAll(earlier.moments);
      profiles.addAll(earlier.profiles);
      earlier.limitations.forEach(it -> limitations.add("Of the earlier graph: " + it));
    }
    // Two files may have the same time, or be given in another order than that of their times.
    long id =
        moments.stream()
            .mapToLong(it -> it.id + 1)
            .reduce(graph.takenAt().toEpochMilli(), Math::max);
    HeapSnapshot snapshot = graph.snapshot();
    moments.add(new Moment(id, () -> snapshot));
    profiles.add(KeptProfile.of(id, graph.profile()));
    limitations.addAll(graph.warnings());
    holdings = new Holdings(graph);
    exploration =
        new Exploration(
            Results.explorerOf(graph).graph, earlier == null ? null : earlier.exploration);
  }

  @Override
  List<Moment> moments() {
    return moments;
  }

  @Override
  List<KeptProfile> profiles() {
    return profiles;
  }

  @Override
  String runId() {
    return Results.of(exploration.explorer.graph).jvm().runId();
  }

  @Override
  Optional<Holdings> holdings() {
    return Optional.of(holdings);
  }

  @Override
  Optional<Exploration> exploration() {
    return Optional.of(exploration);
  }

  @Override
  List<String> limitations() {
    return limitations;
  }

  @Override
  public void close() {
    exploration.explorer.graph.close();
  }
}
