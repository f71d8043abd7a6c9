package endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** A real Prometheus, with the shipped rules and the dashboard's queries. */
class FleetTest {
  private static String instance(App app) throws Exception {
    return app.uri().getAuthority();
  }

  private static App prometheus(App... targets) throws Exception {
    Path program = App.tool("prometheus").resolve("bin/prometheus");
    Path folder = App.newFolder("prometheus");
    List<String> instances = new ArrayList<>();
    for (App target : targets) {
      instances.add("'" + instance(target) + "'");
    }
    Files.writeString(
        folder.resolve("prometheus.yml"),
        """
        global: {scrape_interval: 1s, evaluation_interval: 1s}
        rule_files: ['%s']
        scrape_configs: [{job_name: shop, static_configs: [{targets: %s}]}]
        """
            .formatted(App.ROOT.resolve("ops/prometheus-rules.yml"), instances));
    String address = "127.0.0.1:" + App.freePort();
    App prometheus =
        new App(
            folder,
            List.of(
                program.toString(),
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=data",
                "--web.listen-address=" + address));
    prometheus.await(() -> prometheus.output().contains("ready to receive"));
    Files.writeString(folder.resolve("uri"), "http://" + address + "/api/v1/");
    return prometheus;
  }

  private static JsonNode query(App prometheus, String query) throws Exception {
    return prometheus.get("query?query=" + URLEncoder.encode(query, UTF_8)).at("/data/result");
  }

  @Test
  void theRuleFiresForTheLeakingJvmAlone() throws Exception {
    App.tool("prometheus");
    try (App leaking = App.on("jdk", "Scraped", App.EAGER + " -Dleak=true");
        App steady = App.on("jdk", "Scraped", App.EAGER);
        App hostile = App.on("jdk", "Scraped", App.EAGER + " -Dhostile=true");
        App prometheus = prometheus(leaking, steady, hostile)) {
      String firing = "ALERTS{alertstate='firing'}";
      String growing = "heapstats_class_growth_bytes_per_second{class='apps.Shop$Order'}";
      prometheus.await(
          () ->
              !query(prometheus, firing).isEmpty()
                  && !query(prometheus, growing).isEmpty()
                  && query(prometheus, "count_over_time(heapstats_live_bytes[5m]) > 2").size()
                      == 3);

      assertThat(query(prometheus, firing).findValuesAsText("alertname")).contains("HeapStatsLeak");
      assertThat(query(prometheus, firing).findValuesAsText("instance"))
          .containsOnly(instance(leaking));
      assertThat(query(prometheus, growing).findValuesAsText("instance"))
          .containsOnly(instance(leaking));
      assertThat(query(prometheus, "heapstats_class_live_bytes").findValuesAsText("class"))
          .contains(
              "evil." + apps.Shop.HOSTILE.replace("\n", "\\u000a").replace("\u001b", "\\u001b"));
      // On a busy machine the monitor may know the classes before it knows the holder.
      String holder =
          "max_over_time(heapstats_holder_growth_bytes_per_second{holder='apps.Shop.ORDERS'}[5m]) >"
              + " 1000";
      prometheus.await(() -> !query(prometheus, holder).isEmpty());
      assertThat(query(prometheus, holder).findValuesAsText("instance"))
          .containsOnly(instance(leaking));
      assertThat(query(prometheus, "heapstats_holder_live_bytes > 1e6").findValuesAsText("holder"))
          .contains("apps.Shop.ORDERS");
      prometheus.await(
          () -> prometheus.get("alerts").toString().contains("apps.Shop.ORDERS gains "));
      assertThat(query(prometheus, "scrape_samples_scraped >= 50")).isEmpty();
      assertThat(prometheus.get("rules").findValuesAsText("health")).containsOnly("ok");
      eachQueryHasData(prometheus);
    }
  }

  private static void eachQueryHasData(App prometheus) throws Exception {
    JsonNode dashboard = App.JSON.readTree(App.ROOT.resolve("ops/grafana-dashboard.json").toFile());
    List<String> queries = new ArrayList<>(dashboard.findValuesAsText("expr"));
    Pattern.compile("heapstats_\\w+")
        .matcher(Files.readString(App.ROOT.resolve("ops/prometheus-rules.yml")))
        .results()
        .forEach(found -> queries.add(found.group()));
    for (String query : queries) {
      String anywhere = query.replaceAll("\\$\\w+", ".*");
      prometheus.await(() -> !query(prometheus, anywhere).isEmpty());
    }
  }
}
