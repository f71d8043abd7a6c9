package io.heapstats.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.HeapStatsException;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.live.OnDemand;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a request and finds its answer. {@code openapi.json} describes each route. */
public final class Routes {
  private static final int MAX_TARGET_CHARS = 1000;
  private static final long MAX_BODY_BYTES = 1024;
  private static final Pattern OF_RUN = Pattern.compile("run/([^/]+)/(api/.*)");

  /** By path, and then by method. */
  private final Map<String, Map<String, Route>> table = new TreeMap<>();

  private final Answers answers;

  /** Those of the recording's other run that was asked for last. */
  private @Nullable Routes ofOtherRun;

  private static final class Route {
    final Function<Query, Response> answer;
    final List<String> parameters;

    Route(Function<Query, Response> answer, List<String> parameters) {
      this.answer = answer;
      this.parameters = parameters;
    }
  }

  public Routes(Source source) {
    answers = new Answers(source);
    add("GET", "", query -> Response.html(Page.html("")));
    get("api/openapi.json", query -> Page.resource("openapi.json").getBytes(UTF_8));
    get("api/status", query -> answers.status());
    get("api/capabilities", query -> answers.capabilities());
    get("api/history", query -> answers.history());
    get("api/growth", query -> answers.growth());
    get("api/alerts", query -> answers.alerts());
    get("api/snapshot", query -> answers.snapshot(query.optionalNumber("id")), "id");
    get(
        "api/diff",
        query -> answers.diff(query.number("from"), query.number("to"), query.limit()),
        "from",
        "to",
        "limit");
    get("api/references", query -> answers.references(query.number("class")), "class");
    get(
        "api/loaders",
        query -> answers.loaders(query.optionalNumber("id"), query.text("search"), query.limit()),
        "id",
        "search",
        "limit");
    get("api/profiles", query -> answers.profiles.series());
    get(
        "api/profile",
        query ->
            answers.profiles.profile(query.optionalNumber("id"), query.optionalNumber("since")),
        "id",
        "since");
    add(
        "GET",
        "api/download-profile",
        query -> answers.profiles.download(query.optionalNumber("id"), query.isPprof()),
        "id",
        "format");
    get("api/unloaded", query -> answers.unloaded());
    get("api/suspects", query -> answers.suspects());
    get(
        "api/paths",
        query -> answers.paths(query.number(query.hasLoader() ? "loader" : "class")),
        "class",
        "loader");
    add("GET", "api/download", query -> answers.download(query.optionalNumber("id")), "id");
    add("GET", "api/report", query -> Response.html(report()).savedAs("heapstats.html"));
    post(
        "api/snapshot",
        query -> answers.json(source.takeSnapshot(query.scope(), query.flag("references"))),
        "scope",
        "references");
    post("api/profile", query -> answers.profiles.profile(source.takeProfile(), null));
    post(
        "api/suspects",
        query -> {
          source.findSuspects(answers.growingClasses());
          return answers.suspects();
        });
    post(
        "api/paths",
        query -> {
          long id = query.number(query.hasLoader() ? "loader" : "class");
          if (query.hasLoader()) {
            source.findPaths(answers.loaderOf(id));
          } else {
            source.findPaths(answers.classOf(id));
          }
          return answers.paths(id);
        },
        "class",
        "loader");
    addExplorer(source, answers.explorer);
  }

  private void addExplorer(Source source, ExplorerAnswers explorer) {
    get("api/graph", query -> explorer.graph());
    post(
        "api/graph",
        query -> {
          source.takeGraph();
          return explorer.graph();
        });
    get(
        "api/objects",
        query ->
            explorer.objects(
                query.graph(), query.subject(), query.listing(), query.start(), query.limit()),
        "graph",
        "list",
        "object",
        "class",
        "start",
        "limit");
    get(
        "api/object",
        query -> explorer.one(query.graph(), query.number("object")),
        "graph",
        "object");
    get(
        "api/instance-paths",
        query -> explorer.paths(query.graph(), query.name("class")),
        "graph",
        "class");
    get(
        "api/totals",
        query ->
            explorer.totals(
                query.graph(),
                query.grouping(),
                query.flag("changes"),
                query.text("search"),
                query.limit()),
        "graph",
        "by",
        "changes",
        "search",
        "limit");
    get("api/waste", query -> explorer.waste(query.graph()), "graph");
  }

  private void get(String path, Function<Query, byte[]> json, String... parameters) {
    add("GET", path, json.andThen(Response::json), parameters);
  }

  private void post(String path, Function<Query, byte[]> json, String... parameters) {
    add("POST", path, json.andThen(Response::json), parameters);
  }

  private void add(
      String method, String path, Function<Query, Response> answer, String... parameters) {
    table
        .computeIfAbsent(path, key -> new TreeMap<>())
        .put(method, new Route(answer, Arrays.asList(parameters)));
  }

  /** The page with its answers, as one file. */
  public String report() {
    return Report.of(answers);
  }

  public Response answer(Request request) {
    try {
      Matcher ofRun = OF_RUN.matcher(request.path);
      if (ofRun.matches()) {
        return routesOf(ofRun.group(1)).answer(request.below(ofRun.group(2)));
      }
      Route route = routeOf(request);
      // A link to the page may have anything after it.
      String query = request.path.isEmpty() ? "" : request.query;
      return route.answer.apply(new Query(query, route.parameters));
    } catch (Refusal refusal) {
      return refusal.response();
    } catch (OnDemand.OverBudget e) {
      return refusal(429, e).with("Retry-After", Long.toString(e.retrySeconds)).response();
    } catch (HeapStatsException | Failure | UncheckedIOException e) {
      return refusal(503, e).response();
    } catch (OutOfMemoryError e) {
      return new Refusal(503, "The JVM has run out of memory for this answer: " + e.getMessage())
          .response();
    } catch (RuntimeException defect) {
      return new Refusal(500, defect.toString()).response();
    }
  }

  private synchronized Routes routesOf(String runId) {
    if (runId.equals(answers.source.runId())) {
      return this;
    } else if (ofOtherRun == null || !runId.equals(ofOtherRun.answers.source.runId())) {
      ofOtherRun =
          new Routes(
              answers
                  .source
                  .run(runId)
                  .orElseThrow(
                      () -> new Refusal(404, "There is no such run. api/status lists them.")));
    }
    return ofOtherRun;
  }

  /** For a host that allows nothing that pauses. */
  public Response answerReadOnly(Request request, String why) {
    return request.method.equals("POST") ? new Refusal(403, why).response() : answer(request);
  }

  private static Refusal refusal(int status, Throwable cause) {
    return new Refusal(status, String.valueOf(cause.getMessage()));
  }

  private Route routeOf(Request request) {
    if (request.path.length() + request.query.length() > MAX_TARGET_CHARS) {
      throw new Refusal(414, "The path and query may have 1,000 characters.");
    }
    String length = request.header("Content-Length");
    if (length.matches("\\d+") && Double.parseDouble(length) > MAX_BODY_BYTES) {
      throw new Refusal(413, "No route takes a body. Give the parameters in the query.");
    }
    Map<String, Route> methods = table.get(request.path);
    if (methods == null) {
      throw new Refusal(404, "There is no such route. api/openapi.json lists them.");
    }
    Route route = methods.get(request.method.equals("HEAD") ? "GET" : request.method);
    if (route == null) {
      String allowed = String.join(", ", methods.keySet()).replace("GET", "GET, HEAD");
      throw new Refusal(405, "This route takes " + allowed + ".").with("Allow", allowed);
    }
    // A foreign page cannot add a header to its request.
    if (request.method.equals("POST") && !request.header("X-HeapStats").equals("1")) {
      throw new Refusal(403, "This pauses the application, so it needs the header X-HeapStats: 1.");
    }
    return route;
  }
}
