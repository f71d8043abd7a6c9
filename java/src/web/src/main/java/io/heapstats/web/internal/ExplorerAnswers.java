package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.Results;
import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.graph.GraphObject;
import io.heapstats.internal.graph.Sums;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.live.Exploration;
import io.heapstats.internal.trace.Saving;
import io.heapstats.internal.trace.Trace;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The content of the routes that explore a graph. None of them shows what is in an object. */
final class ExplorerAnswers {
  private static final int PATHS = 20;

  private final Answers answers;

  ExplorerAnswers(Answers answers) {
    this.answers = answers;
  }

  /** Null if there is no graph. */
  @Nullable Object facts() {
    return answers.source.exploration().map(this::facts).orElse(null);
  }

  private Object facts(Exploration exploration) {
    Graph graph = exploration.explorer.graph;
    List<String> warnings = new ArrayList<>(graph.warnings());
    graph.blindSpots().ifPresent(warnings::add);
    return object(
        "id",
        exploration.id(),
        "earlier",
        exploration.earlierMillis == 0 ? null : exploration.earlierMillis,
        "totalInstances",
        graph.totalInstances(),
        "totalBytes",
        graph.totalBytes(),
        "idleMillis",
        answers.source.isLive() ? Core.start().graphIdleMillis() : null,
        "warnings",
        warnings);
  }

  byte[] graph() {
    return ask(null, this::facts);
  }

  /** {@code listing} is about {@code subject}, or with 0 about no single object. */
  byte[] objects(@Nullable Long graph, long subject, Listing listing, long from, int limit) {
    return ask(
        graph,
        it -> {
          if (subject != 0) {
            find(it, subject);
          }
          Explorer.Page page = it.explorer.page(listing, from, limit);
          return object(
              "length", page.length, "objects", array(page.objects, ExplorerAnswers::view));
        });
  }

  byte[] one(@Nullable Long graph, long id) {
    return ask(
        graph, it -> object("object", view(find(it, id)), "trace", trace(it.explorer.trace(id))));
  }

  byte[] paths(@Nullable Long graph, String className) {
    return ask(
        graph,
        it -> {
          List<Trace> paths = Json.first(PATHS, it.explorer.paths(Subjects.named(className, 0)));
          return object(
              "takenAt",
              Instant.ofEpochMilli(it.id()),
              "traces",
              array(paths, ExplorerAnswers::trace));
        });
  }

  byte[] totals(@Nullable Long graph, Grouping by, boolean isChange, String search, int limit) {
    String wanted = search.trim().toLowerCase(Locale.ROOT);
    return ask(
        graph,
        it -> {
          List<Sums.Row> all =
              isChange
                  ? it.changes(by).orElseThrow(() -> answers.missing("There is no earlier graph"))
                  : it.totals(by);
          List<Sums.Row> rows =
              wanted.isEmpty()
                  ? all
                  : all.stream()
                      .filter(row -> row.name.toLowerCase(Locale.ROOT).contains(wanted))
                      .collect(Collectors.toList());
          return object(
              "omitted",
              Math.max(0, rows.size() - limit),
              "totals",
              array(Json.first(limit, rows), ExplorerAnswers::view));
        });
  }

  byte[] waste(@Nullable Long graph) {
    return ask(
        graph,
        it ->
            object(
                "gap",
                it.explorer.whatWasteLacks().orElse(null),
                "waste",
                array(it.waste, ExplorerAnswers::view)));
  }

  /** The number of an object means another in the next graph, so a client names the one it has. */
  private byte[] ask(@Nullable Long graph, Function<Exploration, Object> question) {
    Function<Exploration, byte[]> answer =
        it -> {
          if (graph != null && graph != it.id()) {
            throw new Refusal(404, "A newer graph has taken the place of that one.");
          }
          return Json.bytes(question.apply(it));
        };
    return answers
        .source
        .explore(answer)
        .orElseThrow(
            () ->
                graph == null
                    ? answers.missing("There is no graph to explore")
                    : new Refusal(
                        404, "That graph has been freed, as nobody asked about it for a while."));
  }

  private static GraphObject find(Exploration exploration, long id) {
    return exploration
        .explorer
        .object(id)
        .orElseThrow(() -> new Refusal(404, "The graph has no such object."));
  }

  private static Object trace(Trace trace) {
    return CauseViews.trace(Results.of(trace));
  }

  private static Object view(GraphObject it) {
    return object(
        "id", it.id,
        "className", it.type.displayName(),
        "words", it.words(),
        "via", it.via().orElse(null),
        "bytes", it.bytes,
        "retainedBytes", it.retainedBytes,
        "dominated", it.dominated);
  }

  private static Object view(Sums.Row row) {
    return object(
        "name",
        row.name,
        "instances",
        row.instances,
        "bytes",
        row.bytes,
        "retainedBytes",
        row.retainedBytes);
  }

  private static Object view(Saving saving) {
    return object(
        "kind", saving.kind,
        "holder", saving.holder,
        "headline", saving.headline,
        "advice", saving.advice,
        "bytes", saving.trace.retainedBytes,
        "trace", trace(saving.trace));
  }
}
