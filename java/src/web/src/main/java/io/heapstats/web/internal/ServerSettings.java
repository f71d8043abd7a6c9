package io.heapstats.web.internal;

import io.heapstats.HeapStatsException;
import io.heapstats.internal.settings.Lookup;
import io.heapstats.internal.settings.SettingReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The settings of a server of our own, parsed. {@code docs/settings.md} lists them. */
public final class ServerSettings {
  public static final List<String> NAMES =
      Collections.unmodifiableList(
          Arrays.asList("web.port", "web.address", "web.token", "web.hosts"));

  private static final int MAX_PORT = 65_535;
  private static final int LEAST_TOKEN_LENGTH = 16;

  final InetSocketAddress address;

  /** Empty for none. */
  final String token;

  /** In lower case. */
  final List<String> hosts;

  public ServerSettings(Lookup source) {
    SettingReader reader = new SettingReader(SettingReader.PREFIX, source);
    String port = reader.text("web.port", "0");
    if (!port.matches("\\d{1,5}") || Integer.parseInt(port) > MAX_PORT) {
      throw reader.refused("web.port", "a number from 0 to " + MAX_PORT);
    }
    String loopback = InetAddress.getLoopbackAddress().getHostAddress();
    address = new InetSocketAddress(reader.text("web.address", loopback), Integer.parseInt(port));
    if (address.isUnresolved()) {
      throw reader.refused("web.address", "an address of this machine");
    }
    token = reader.text("web.token", "");
    if (token.isEmpty() && !address.getAddress().isLoopbackAddress()) {
      throw reader.refused("web.address", "loopback, unless heapstats.web.token is set");
    } else if (!token.isEmpty() && token.length() < LEAST_TOKEN_LENGTH) {
      throw new HeapStatsException("heapstats.web.token must have at least 16 characters.");
    }
    hosts =
        Stream.of(reader.text("web.hosts", "").split("[\\s,]+", -1))
            .filter(host -> !host.isEmpty())
            .map(Gate::withoutPort)
            .collect(Collectors.toList());
  }
}
