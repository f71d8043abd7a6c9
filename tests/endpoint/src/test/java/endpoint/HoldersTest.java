package endpoint;

import static endpoint.RoutesTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** Who is named where no running monitor says it. */
class HoldersTest {
  private static final String FIELD = "apps.Crowded.BACKLOG";

  private static void gain(App app, int megabytes) throws Exception {
    long before = app.output().lines().count();
    app.process.getOutputStream().write(megabytes);
    app.process.getOutputStream().flush();
    app.await(() -> app.output().lines().count() > before);
  }

  /**
   * Fills the heap until that route refuses, with no pause. One refusal does not foretell the next:
   * the room is judged with garbage, which a collection may free in between.
   */
  private static void assertRefusedOnceFull(App app, String method, String route) throws Exception {
    while (true) {
      int walks = app.walks().length;
      HttpResponse<String> answer = app.send(method, route, "X-HeapStats", "1");
      if (answer.statusCode() != 200) {
        assertRefused(answer, 503, "too full to spare it");
        assertThat(app.walks()).hasSize(walks);
        return;
      }
      gain(app, 1);
      // The room is judged by what the last collection or snapshot has found.
      app.send("POST", "api/snapshot", "X-HeapStats", "1");
    }
  }

  @Test
  void threeProfilesNameTheFieldAndAFullHeapKeepsTheVerdict() throws Exception {
    try (App app = App.on("jdk", "Crowded", "-Xmx64m -Dheapstats.pause.budget=100%")) {
      OpenApi api = new OpenApi(app);
      assertRefused(app.send("GET", "api/profile"), 404, "no profile yet");
      for (int i = 0; i < 3; i++) {
        assertThat(api.get("api/status").at("/verdict/level").asText()).isEqualTo("UNKNOWN");
        gain(app, 4);
        Thread.sleep(500);
        api.post("api/profile");
      }
      assertThat(api.get("api/status").at("/verdict/headline").asText())
          .startsWith("Crowded.BACKLOG keeps growing, by");
      assertThat(api.get("api/status").at("/verdict/evidence").asText())
          .contains("it piles up here")
          .doesNotContain("the leak");
      assertThat(api.get("api/growth").at("/growing/0/name").asText()).isEqualTo(FIELD);
      assertThat(api.get("api/profiles").at("/holders/0/isGrowing").asBoolean()).isTrue();

      assertRefusedOnceFull(app, "GET", "api/profile");
      assertRefusedOnceFull(app, "GET", "api/profiles");
      assertRefusedOnceFull(app, "POST", "api/profile");
      assertThat(api.get("api/status").at("/verdict/field").asText()).isEqualTo(FIELD);
    }
  }

  @Test
  void aProfileKeepsToThePauseBudget() throws Exception {
    try (App app =
        App.on("jdk", "Crowded", "-Dheapstats.pause.limit=5ms -Dheapstats.pause.budget=0.01%")) {
      gain(app, 40);
      HttpResponse<String> answer;
      do {
        answer = app.send("POST", "api/profile", "X-HeapStats", "1");
      } while (answer.statusCode() == 200);
      assertRefused(answer, 429, "heapstats.pause.budget");
      assertThat(app.get("api/profile").at("/holdings/0/field").asText()).isEqualTo(FIELD);
    }
  }

  @Test
  void anIncidentLeadsWithWhatHasGrownAndNotWithTheLargerCache() throws Exception {
    try (App app = App.on("jdk", "Crowded", "-Dexhaust=true -Dheapstats.pause.budget=50%")) {
      app.awaitSuccess();
      String recording = app.folder.resolve("recording").toString();
      try (App view = App.java("view", "", "-jar", App.CLI, "view", recording)) {
        view.await(() -> view.output().contains("Ctrl-C"));
        Files.writeString(
            view.folder.resolve("uri"),
            view.output().lines().filter(it -> it.startsWith("http")).findAny().orElseThrow());
        OpenApi api = new OpenApi(view);
        JsonNode verdict = api.get("api/status").get("verdict");
        assertThat(verdict.get("field").asText()).as("%s", verdict).isEqualTo(FIELD);
        assertThat(api.get("api/alerts").get("incidents").findValues("grown"))
            .last()
            .satisfies(grown -> assertThat(grown.findValuesAsText("field")).containsOnly(FIELD));
        assertThat(api.get("api/profile").at("/holdings/0/field").asText())
            .isEqualTo("apps.Crowded.CACHE");
        assertRefused(view.send("POST", "api/profile", "X-HeapStats", "1"), 409, "recording");
      }
    }
  }
}
