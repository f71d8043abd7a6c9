package endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import apps.Shop;
import com.fasterxml.jackson.databind.JsonNode;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.Holding;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.StreamSupport;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The same requests, on each server. */
class RoutesTest {
  static final String EXPOSED = "-Dmanagement.endpoints.web.exposure.include=heapstats,metrics ";

  private static final String OWN_PORT =
      "-Dmanagement.server.port=0 -Dmanagement.server.address=127.0.0.1";

  @ParameterizedTest
  @CsvSource({
    "jdk, OnJdk, -Dheapstats.interval=1h",
    "tomcat9, OnTomcat, -Dservlet=io.heapstats.web.javax.DiagnosticsServlet",
    "tomcat11, OnTomcat, -Dservlet=io.heapstats.web.jakarta.DiagnosticsServlet",
    "boot3mvc, OnSpring, -Dserver.servlet.context-path=/shop -Dbase=/shop/actuator/heapstats/",
    "boot3flux, OnSpring, " + OWN_PORT,
    "boot4mvc, OnSpring, -Dmanagement.endpoints.web.base-path=/ops -Dbase=/ops/heapstats/ "
        + OWN_PORT,
    "boot4flux, OnSpring, -Dspring.main.lazy-initialization=true",
  })
  void eachServerAnswersAlike(String host, String main, String flags) throws Exception {
    try (App app =
        App.on(host, main, "-Dhostile=true -Dheapstats.pause.budget=100% " + EXPOSED + flags)) {
      thePageIsServed(app);
      answersAreAsDescribed(app);
      wrongRequestsAreRefused(app);
      if (host.startsWith("boot")) {
        assertThat(
                App.json(
                        App.send(
                                HttpRequest.newBuilder(
                                        app.uri().resolve("../metrics/heapstats.live"))
                                    .build())
                            .get())
                    .at("/measurements/0/value")
                    .asLong())
            .isGreaterThan(3_000_000);
      }
    }
  }

  private static void thePageIsServed(App app) throws Exception {
    URI withoutSlash = URI.create(app.uri().toString().replaceFirst("/$", "") + "?from=mail");
    for (URI uri : List.of(app.uri(), withoutSlash)) {
      HttpResponse<String> page = App.send(HttpRequest.newBuilder(uri).build()).get();
      assertThat(page.body()).contains("<title>HeapStats</title>");
      assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
          .contains("default-src 'none'", "frame-ancestors 'none'")
          .doesNotContain("unsafe");
    }
    assertThat(app.send("HEAD", "").statusCode()).isEqualTo(200);
  }

  private static JsonNode hostileRow(JsonNode rows) {
    return StreamSupport.stream(rows.spliterator(), false)
        .filter(row -> row.get("name").asText().equals("evil." + Shop.HOSTILE))
        .findAny()
        .orElseThrow();
  }

  private static void answersAreAsDescribed(App app) throws Exception {
    OpenApi api = new OpenApi(app);
    JsonNode first = api.post("api/snapshot?scope=LIVE&references=true");
    JsonNode row = hostileRow(first.get("classes"));
    String type = "?class=" + row.get("id");
    assertThat(first.get("engine").asText()).isEqualTo("DIRECT");
    assertThat(row.get("instances").asLong()).isEqualTo(200_000);
    assertThat(row.at("/loader/name").asText()).isEqualTo(Shop.HOSTILE);
    assertThat(api.get("api/snapshot?id=" + first.get("id"))).isEqualTo(first);
    assertThat(HeapSnapshot.read(app.download("api/download?id=" + first.get("id"))).totalBytes())
        .isEqualTo(first.get("totalBytes").asLong());
    assertThat(api.get("api/references" + type).at("/from/0/count").asLong()).isEqualTo(200_000);

    app.process.getOutputStream().write('u');
    app.process.getOutputStream().flush();
    app.await(() -> api.get("api/unloaded").toString().contains("dropped.Plugin"));
    JsonNode second = api.post("api/snapshot?scope=all");
    assertThat(
            api.get("api/diff?from=" + first.get("id") + "&to=" + second.get("id") + "&limit=3")
                .get("totalBytes")
                .asLong())
        .isEqualTo(second.get("totalBytes").asLong() - first.get("totalBytes").asLong());
    assertThat(api.get("api/history").get("snapshots").findValues("id"))
        .contains(first.get("id"), second.get("id"));
    assertThat(api.get("api/loaders").findValuesAsText("name")).contains(Shop.HOSTILE);

    assertThat(api.post("api/paths" + type)).isEqualTo(api.get("api/paths" + type));
    assertThat(api.get("api/paths" + type).at("/traces/0/root").asText()).contains("<img src=x");
    assertThat(api.post("api/suspects")).isEqualTo(api.get("api/suspects"));
    assertThat(api.get("api/suspects").get("tree").findValuesAsText("name"))
        .contains("evil." + Shop.HOSTILE);
    profilesAreAsDescribed(app, api);
    aGraphIsAsDescribed(app, api);
    assertThat(api.get("api/status").get("limitations")).as("it has a monitor").isEmpty();
    assertThat(api.get("api/capabilities").findValuesAsText("on")).containsOnly("true");
    api.get("api/growth");
    api.get("api/alerts");
    assertThat(api.unused()).isEmpty();
  }

  private static void aGraphIsAsDescribed(App app, OpenApi api) throws Exception {
    assertRefused(app.send("GET", "api/objects"), 404, "no graph to explore yet");
    JsonNode graph = api.post("api/graph");
    assertThat(api.get("api/graph"))
        .isEqualTo(graph)
        .isEqualTo(api.get("api/status").get("explorer"));
    String type = "class=" + URLEncoder.encode("evil." + Shop.HOSTILE, UTF_8);
    JsonNode instances = api.get("api/objects?limit=2&start=5&" + type);
    assertThat(instances.get("length").asLong()).isEqualTo(200_000);
    String object = "object=" + instances.at("/objects/1/id");
    assertThat(api.get("api/object?" + object).at("/trace/root").asText()).contains("<img src=x");
    assertThat(api.get("api/objects?list=referrers&" + object).at("/objects/0/via").asText())
        .isEqualTo("element");
    assertThat(api.get("api/instance-paths?" + type).at("/traces/0/count").asLong())
        .isEqualTo(200_000);
    assertThat(api.get("api/totals?by=thread").at("/totals/0/name").asText())
        .isEqualTo(Shop.HOSTILE);
    assertThat(api.get("api/waste").get("gap").isNull()).isTrue();
    assertRefused(app.send("GET", "api/object?object=999999999999"), 404, "no such object");
    assertRefused(
        app.send("GET", "api/objects?list=referrers&object=999999999999"), 404, "no such object");
    assertRefused(app.send("GET", "api/objects?graph=1"), 404, "newer graph");
    assertRefused(app.send("GET", "api/totals?changes=true"), 404, "no earlier graph");
  }

  private static void profilesAreAsDescribed(App app, OpenApi api) throws Exception {
    JsonNode first = api.post("api/profile");
    JsonNode second = api.post("api/profile");
    String id = "?id=" + second.get("id");
    assertThat(api.get("api/profile" + id)).isEqualTo(second);
    assertThat(second.get("engine").asText()).isEqualTo("GC_HOOK");
    assertThat(second.at("/flame/bytes").asLong())
        .isEqualTo(second.get("totalBytes").asLong() - second.get("unplacedBytes").asLong());
    assertThat(second.get("flame").findValuesAsText("name"))
        .hasSizeLessThanOrEqualTo(600)
        .contains("apps.Shop.ORDERS")
        .doesNotContain("java.util.HashMap.table");
    assertThat(second.get("holdings").findValuesAsText("name")).contains("evil." + Shop.HOSTILE);
    HeapProfile earlier =
        HeapProfile.read(app.download("api/download-profile?id=" + first.get("id")));
    HeapProfile later = HeapProfile.read(app.download("api/download-profile" + id));
    assertThat(
            api.get("api/profile" + id + "&since=" + first.get("id"))
                .at("/flame/bytesGained")
                .asLong())
        // The flame also has the lightest roots, which are no holdings.
        .isCloseTo(
            later.since(earlier).holdings().stream().mapToLong(Holding::bytes).sum(),
            within(100_000L));
    assertThat(api.get("api/profiles").get("profiles").findValues("id"))
        .contains(first.get("id"), second.get("id"));
    assertThat(later.totalBytes()).isEqualTo(second.get("totalBytes").asLong());
    Path pprof = app.download("api/download-profile" + id + "&format=pprof");
    try (InputStream in = new GZIPInputStream(Files.newInputStream(pprof))) {
      assertThat(in.readAllBytes()).asString().contains("inuse_space");
    }
  }

  private static void wrongRequestsAreRefused(App app) throws Exception {
    assertRefused(app.send("POST", "api/profile"), 403, "X-HeapStats: 1");
    assertRefused(app.send("GET", "api/profile?since=1"), 404, "history");
    assertRefused(app.send("GET", "api/download-profile?format=svg"), 400, "heapstats, pprof");
    assertRefused(app.send("POST", "api/snapshot"), 403, "X-HeapStats: 1");
    assertRefused(app.send("DELETE", "api/snapshot"), 405, "GET, HEAD, POST");
    assertRefused(app.send("POST", "api/history", "X-HeapStats", "1"), 405, "GET");
    assertRefused(app.send("GET", "api/nothing"), 404, "openapi.json");
    assertRefused(app.send("GET", "api/snapshot?id=1"), 404, "history");
    assertRefused(app.send("GET", "api/snapshot?scope=live"), 400, "no parameter scope");
    assertRefused(app.send("GET", "api/diff?from=1"), 400, "to is missing");
    assertRefused(app.send("GET", "api/loaders?limit=0"), 400, "limit");
    assertRefused(app.send("GET", "api/loaders?id=1&id=2"), 400, "once");
    assertRefused(app.send("GET", "api/paths?class=" + "9".repeat(30)), 400, "number");
    assertRefused(app.send("GET", "api/paths?class=" + "9".repeat(2000)), 414, "1,000");
    assertRefused(
        app.send("POST", "api/snapshot?scope=%3Cb%3E", "X-HeapStats", "1"),
        400,
        "live, all, marked");
    HttpRequest large =
        HttpRequest.newBuilder(app.uri().resolve("api/snapshot"))
            .header("X-HeapStats", "1")
            .POST(HttpRequest.BodyPublishers.ofByteArray(new byte[5000]))
            .build();
    assertRefused(App.send(large).get(), 413, "body");
  }

  static void assertRefused(HttpResponse<String> response, int status, String words)
      throws IOException {
    assertThat(response.statusCode()).as("%s: %s", response, response.body()).isEqualTo(status);
    assertThat(App.JSON.readTree(response.body()).get("error").asText()).contains(words);
  }
}
