package endpoint;

import static endpoint.RoutesTest.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.fasterxml.jackson.databind.JsonNode;
import io.heapstats.HeapStatsException;
import io.heapstats.web.DiagnosticsServer;
import java.net.Socket;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What only the JDK's server has to see to. */
class ServerTest {
  private static final String TOKEN = "a-token-for-this-test";

  private static Socket open(App app, String request) throws Exception {
    Socket socket = new Socket(app.uri().getHost(), app.uri().getPort());
    socket.getOutputStream().write(request.getBytes(UTF_8));
    return socket;
  }

  private static String statusFor(App app, String headers) throws Exception {
    try (Socket socket = open(app, "GET /api/status HTTP/1.0\r\n" + headers + "\r\n")) {
      return new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9);
    }
  }

  @Test
  void noGetPausesAndHostsAreChecked() throws Exception {
    try (App app = App.on("jdk", "OnJdk", "-Dheapstats.web.hosts=Shop.test")) {
      assertThat(app.uri().getHost()).isEqualTo("127.0.0.1");
      int selfChecks = app.walks().length;
      assertRefused(app.send("GET", "api/snapshot"), 404, "no snapshot yet");
      JsonNode taken = app.post("api/snapshot?scope=live");
      assertThat(app.get("api/snapshot")).isEqualTo(taken);
      for (var path : app.get("api/openapi.json").get("paths").properties()) {
        assertThat(app.send("GET", path.getKey().substring(1)).statusCode()).isLessThan(405);
      }
      assertThat(app.walks()).hasSize(selfChecks + 1);

      assertThat(statusFor(app, "Host: LOCALHOST:1\r\n")).isEqualTo("200");
      assertThat(statusFor(app, "Host: shop.test:443\r\n")).isEqualTo("200");
      assertThat(statusFor(app, "Host: localhost.other.test\r\n")).isEqualTo("403");
      assertThat(statusFor(app, "Host: 127.0.0.1.other.test\r\n")).isEqualTo("403");
      assertThat(statusFor(app, "")).isEqualTo("403");
      assertThat(statusFor(app, "Host: localhost\r\nA: " + "a".repeat(40_000) + "\r\n"))
          .isEqualTo("431");
    }
  }

  @Test
  void anAgentServesWithAToken() throws Exception {
    int port = App.freePort();
    String agent = "-javaagent:" + App.CLI + "=web.port=" + port + ",web.token=" + TOKEN;
    try (App app = App.on("tomcat9", "Bare", agent + " -Duri=http://127.0.0.1:" + port + "/")) {
      String basic = Base64.getEncoder().encodeToString(("any:" + TOKEN).getBytes(UTF_8));
      assertRefused(app.send("GET", ""), 401, "token");
      for (String wrong : List.of("Bearer " + TOKEN + "x", "Bearer", "Basic !", TOKEN)) {
        assertRefused(app.send("GET", "api/status", "Authorization", wrong), 401, "token");
      }
      assertThat(app.send("GET", "", "Authorization", "Basic " + basic).body()).contains("<title>");
      assertThat(
              App.json(app.send("GET", "api/status", "Authorization", "bearer " + TOKEN))
                  .get("limitations"))
          .isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "web.address, 0.0.0.0, unless heapstats.web.token",
    "web.token, short, 16 characters",
    "web.port, 70000, 65535",
    "web.prot, 1, web.port"
  })
  void anUnsafeOrWrongSettingIsRefused(String name, String value, String words) {
    assertThatExceptionOfType(HeapStatsException.class)
        .isThrownBy(() -> DiagnosticsServer.builder().set(name, value).start())
        .withMessageContaining(words);
  }

  @Test
  void stalledClientsAreCutOffAndOthersServed() throws Exception {
    try (App app = App.on("jdk", "OnJdk", "")) {
      List<Socket> stalled = new ArrayList<>();
      while (stalled.size() < 100) {
        stalled.add(open(app, "GET /api/status HTTP/1.1\r\nHost: local"));
        stalled.add(open(app, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n"));
      }
      assertThat(app.get("api/status").get("live").asBoolean()).isTrue();
      for (Socket socket : stalled) {
        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
            .matches("(?s)|HTTP/1.1 405.*");
        socket.close();
      }
      assertThat(app.process.isAlive()).isTrue();
    }
  }

  @Test
  void manyClientsShareSnapshotsAndKeepToTheBudget() throws Exception {
    try (App app =
        App.on(
            "jdk",
            "OnJdk",
            "-Dhostile=true -Dheapstats.pause.limit=40ms -Dheapstats.pause.budget=0.01%")) {
      HttpRequest request = app.request("POST", "api/snapshot", "X-HeapStats", "1");
      int selfChecks = app.walks().length;
      List<HttpResponse<String>> answers = new ArrayList<>();
      long start = System.nanoTime();
      while (answers.stream().noneMatch(it -> it.statusCode() == 429)) {
        Stream.generate(() -> App.send(request))
            .limit(200)
            .toList()
            .forEach(it -> answers.add(it.join()));
      }
      double earned = 0.0001 * (System.nanoTime() - start);
      long[] walks = Arrays.stream(app.walks()).skip(selfChecks).toArray();
      Map<Long, Double> pauses = new TreeMap<>();
      for (HttpResponse<String> answer : answers) {
        if (answer.statusCode() == 200) {
          JsonNode snapshot = App.json(answer);
          pauses.put(snapshot.get("id").asLong(), 1e6 * snapshot.get("pauseMillis").asDouble());
        } else {
          assertRefused(answer, 429, "heapstats.pause.budget");
          assertThat(answer.headers().firstValueAsLong("Retry-After").orElseThrow()).isPositive();
        }
      }

      assertThat(walks).hasSize(pauses.size());
      assertThat(answers.stream().filter(it -> it.statusCode() == 200))
          .hasSizeGreaterThan(walks.length);
      // The last one began while there was credit.
      assertThat(pauses.values().stream().limit(walks.length - 1).mapToDouble(it -> it).sum())
          .isLessThan(1.75 * 40e6 + earned);
    }
  }

  @Test
  void closingLeavesNoThreadPortOrLoader() throws Exception {
    try (App app = App.on("jdk", "Undeployed", "")) {
      app.awaitSuccess();
    }
  }
}
