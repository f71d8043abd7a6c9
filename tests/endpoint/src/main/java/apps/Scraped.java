package apps;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import io.heapstats.HeapMonitor;
import io.heapstats.micrometer.HeapStatsMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** A monitor, and its metrics for Prometheus. */
public final class Scraped {
  private Scraped() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    new HeapStatsMetrics().bindTo(registry);
    registry.scrape();
    HeapMonitor.builder().start();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/metrics",
        exchange -> {
          byte[] text = registry.scrape().getBytes(UTF_8);
          exchange.sendResponseHeaders(200, text.length);
          exchange.getResponseBody().write(text);
          exchange.close();
        });
    server.start();
    Shop.serve("http://127.0.0.1:" + server.getAddress().getPort() + "/");
  }
}
