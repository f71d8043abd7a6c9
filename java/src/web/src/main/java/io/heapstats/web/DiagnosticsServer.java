package io.heapstats.web;

import io.heapstats.HeapStatsException;
import io.heapstats.Results;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.settings.SettingReader;
import io.heapstats.web.internal.JdkServer;
import io.heapstats.web.internal.LiveSource;
import io.heapstats.web.internal.ServerSettings;
import java.net.InetAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Serves the page and its routes on the JDK's own HTTP server.
 *
 * <pre>{@code
 * HeapMonitor monitor = HeapMonitor.builder().start();
 * DiagnosticsServer server = DiagnosticsServer.start(7070);
 * }</pre>
 *
 * <p>It shows what the running {@link io.heapstats.HeapMonitor} has found, and starts none. Its
 * threads are daemons. An application that is undeployed must close it.
 */
public final class DiagnosticsServer implements AutoCloseable {
  private final JdkServer server;

  private DiagnosticsServer(JdkServer server) {
    this.server = server;
  }

  /**
   * Listens on loopback, unless {@code heapstats.web.address} says otherwise.
   *
   * @param port 0 for any that is free
   * @throws HeapStatsException if the port is taken, or a setting is bad
   */
  public static DiagnosticsServer start(int port) {
    return builder().port(port).start();
  }

  /** What a builder leaves open comes from the {@code heapstats.web.*} system properties. */
  public static Builder builder() {
    return new Builder();
  }

  /** Where the page is. It ends in a slash. */
  public URI uri() {
    return server.uri();
  }

  /** Frees the port and ends the threads. Closing again does nothing. */
  @Override
  public void close() {
    server.close();
  }

  @Override
  public String toString() {
    return "The diagnostics endpoint at " + uri();
  }

  /** Each setting is named as its system property: {@code port} is {@code web.port}. */
  public static final class Builder {
    private final Map<String, String> values = new HashMap<>();

    private Builder() {}

    /**
     * Sets any of the server's settings from text, as in {@code set("web.port", "7070")}.
     *
     * @throws HeapStatsException if there is no such setting; the message lists those that exist
     */
    public synchronized Builder set(String name, String value) {
      try {
        values.put(
            SettingReader.PREFIX + MonitorSettings.nameAmong(ServerSettings.NAMES, name),
            Objects.requireNonNull(value, "value"));
        return this;
      } catch (Failure failure) {
        throw Results.of(failure);
      }
    }

    /** By default 0, for any that is free. */
    public Builder port(int port) {
      return set("web.port", Integer.toString(port));
    }

    /** Loopback by default. Any other needs a {@link #token}. */
    public Builder address(InetAddress address) {
      return set("web.address", address.getHostAddress());
    }

    /**
     * A secret of at least 16 characters. Each request must bring it as a bearer token, or as the
     * password that a browser asks for. The server has no TLS, so keep it on a trusted network.
     */
    public Builder token(String token) {
      if (token.trim().isEmpty()) {
        throw new HeapStatsException("The token is blank, and would protect nothing.");
      }
      return set("web.token", token);
    }

    /** The names besides loopback's that {@code Host} may have, such as a proxy's. */
    public Builder hosts(String... names) {
      return set("web.hosts", String.join(" ", names));
    }

    /**
     * Starts a server.
     *
     * @throws HeapStatsException if the port is taken, or a setting is bad
     */
    public synchronized DiagnosticsServer start() {
      try {
        ServerSettings settings =
            new ServerSettings(name -> values.getOrDefault(name, System.getProperty(name, "")));
        return new DiagnosticsServer(new JdkServer(settings, new LiveSource()));
      } catch (Failure failure) {
        throw Results.of(failure);
      }
    }
  }
}
