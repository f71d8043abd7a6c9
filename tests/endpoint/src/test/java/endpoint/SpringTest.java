package endpoint;

import static endpoint.RoutesTest.EXPOSED;
import static endpoint.RoutesTest.assertRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class SpringTest {
  @Test
  void untilItIsExposedNothingIsLoaded() throws Exception {
    try (App app = App.on("boot3mvc", "OnSpring", "")) {
      assertThat(app.send("GET", "").statusCode()).isEqualTo(404);
      assertThat(Files.readString(Path.of("/proc/" + app.process.pid() + "/maps")))
          .contains("libjvm")
          .doesNotContain("libheapstats");
    }
  }

  @Test
  void anApplicationStartsWhereTheLibraryCannot() throws Exception {
    try (App app = App.on("boot4flux", "OnSpring", EXPOSED + "-Dheapstats.tmpdir=missing")) {
      assertThat(app.get("api/status").get("limitations").toString()).contains("heapstats.tmpdir");
      assertRefused(app.send("POST", "api/snapshot", "X-HeapStats", "1"), 503, "heapstats.tmpdir");
      assertThat(app.output()).contains("HeapStats has started only in part");
    }
  }

  @Test
  void theHostsSecurityApplies() throws Exception {
    try (App app =
        App.on("boot4secured", "OnSpring", EXPOSED + "-Dspring.security.user.password=secret")) {
      String user = "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes(UTF_8));
      assertThat(app.send("GET", "api/status").statusCode()).isEqualTo(401);
      assertThat(app.send("GET", "api/status", "Authorization", user).statusCode()).isEqualTo(200);
    }
  }

  @Test
  void anAlertReachesTheApplicationsLog() throws Exception {
    try (App app =
        App.on(
            "boot3flux",
            "OnSpring",
            "-Dheapstats.monitor=true -Dheapstats.class.threshold=0.1%"
                + " -Dheapstats.log.level=off")) {
      app.await(() -> app.output().contains("of the maximum heap"));
      assertThat(app.output()).containsPattern("WARN .* io.heapstats +: .* of the maximum heap");
    }
  }

  @Test
  void readOnlyAccessAllowsNoPause() throws Exception {
    try (App app =
        App.on(
            "boot4mvc", "OnSpring", EXPOSED + "-Dmanagement.endpoint.heapstats.access=read-only")) {
      assertThat(app.get("api/status").get("live").asBoolean()).isTrue();
      assertRefused(app.send("POST", "api/snapshot", "X-HeapStats", "1"), 403, "read-only");
    }
  }
}
