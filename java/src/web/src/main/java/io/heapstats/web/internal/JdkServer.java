package io.heapstats.web.internal;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.heapstats.HeapStatsException;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** The routes on the JDK's own HTTP server. */
public final class JdkServer implements AutoCloseable {
  private static final int BACKLOG = 512;
  private static final int MAX_HEADER_CHARS = 32 << 10;
  private static final int PIECE_BYTES = 32 << 10;

  private final Source source;
  private final Routes routes;
  private final Gate gate;
  private final Workers workers = new Workers();
  private final ServerThreads threads = new ServerThreads();
  private final HttpServer server;
  private final URI uri;
  private boolean isClosed;

  /** It closes {@code source} with itself. */
  public JdkServer(ServerSettings settings, Source source) {
    this.source = source;
    routes = new Routes(source);
    gate = new Gate(settings);
    try {
      // Its own threads take after the one that starts it.
      Executor daemon = work -> Daemons.create("heapstats-web", work, null).start();
      server = CompletableFuture.supplyAsync(() -> listen(settings.address), daemon).join();
    } catch (CompletionException e) {
      workers.close();
      source.close();
      throw new HeapStatsException(
          Text.format(
              "Cannot listen on %s (%s). Set another heapstats.web.port.",
              settings.address, e.getCause()),
          e);
    }
    InetAddress address = settings.address.getAddress();
    String host =
        (address.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : address).getHostAddress();
    int port = server.getAddress().getPort();
    uri = URI.create("http://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port + "/");
  }

  private HttpServer listen(InetSocketAddress address) {
    try {
      // One that fails to bind can be stopped only if it was made unbound.
      HttpServer started = threads.create();
      try {
        started.bind(address, BACKLOG);
      } catch (IOException e) {
        started.stop(0);
        throw e;
      }
      started.createContext("/", this::serve);
      started.setExecutor(workers);
      threads.start(started);
      return started;
    } catch (IOException e) {
      throw new CompletionException(e);
    }
  }

  public URI uri() {
    return uri;
  }

  private void serve(HttpExchange exchange) throws IOException {
    try {
      Response response = workers.unhurried(() -> answer(exchange));
      response.headers.forEach(exchange.getResponseHeaders()::set);
      if (threads.hasLostTimer()) {
        exchange.getResponseHeaders().set("Connection", "close");
      }
      byte[] body = exchange.getRequestMethod().equals("HEAD") ? new byte[0] : response.body;
      exchange.sendResponseHeaders(response.status, body.length == 0 ? -1 : body.length);
      for (int at = 0; at < body.length; at += PIECE_BYTES) {
        exchange.getResponseBody().write(body, at, Math.min(PIECE_BYTES, body.length - at));
        workers.progress();
      }
    } finally {
      exchange.close();
    }
  }

  private Response answer(HttpExchange exchange) {
    Headers headers = exchange.getRequestHeaders();
    URI target = exchange.getRequestURI();
    Request request =
        new Request(
            exchange.getRequestMethod(), target.getPath(), target.getRawQuery(), headers::getFirst);
    try {
      if (headers.values().stream().flatMap(List::stream).mapToInt(String::length).sum()
          > MAX_HEADER_CHARS) {
        throw new Refusal(431, "The headers may have 32 KB.");
      }
      gate.check(request);
    } catch (Refusal refusal) {
      return refusal.response();
    }
    return routes.answer(request);
  }

  @Override
  public synchronized void close() {
    if (!isClosed) {
      isClosed = true;
      threads.stop();
      server.stop(0);
      workers.close();
      source.close();
    }
  }
}
