package io.heapstats.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Pattern;

/** Who may use a server of our own. */
final class Gate {
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[(::1|0:0:0:0:0:0:0:1)]");

  private final ServerSettings settings;

  Gate(ServerSettings settings) {
    this.settings = settings;
  }

  static String withoutPort(String host) {
    return host.toLowerCase(Locale.ROOT).replaceFirst(":\\d{0,5}$", "");
  }

  /** Throws a {@link Refusal}, or lets it in. */
  void check(Request request) {
    // A foreign page can point a name of its own at loopback, but it has no token.
    String host = withoutPort(request.header("Host"));
    boolean isAnyHost = !settings.token.isEmpty() && settings.hosts.isEmpty();
    if (!isAnyHost && !LOOPBACK.matcher(host).matches() && !settings.hosts.contains(host)) {
      throw new Refusal(403, "This Host is not allowed. For a proxy, set heapstats.web.hosts.");
    }
    byte[] given = secretIn(request.header("Authorization")).getBytes(UTF_8);
    if (!settings.token.isEmpty()
        && !MessageDigest.isEqual(given, settings.token.getBytes(UTF_8))) {
      throw new Refusal(401, "Give the token, as a bearer token or as the password of any user.")
          .with("WWW-Authenticate", "Basic realm=\"HeapStats\", charset=\"UTF-8\"");
    }
  }

  private static String secretIn(String authorization) {
    String[] parts = authorization.trim().split(" +", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      try {
        String pair = new String(Base64.getDecoder().decode(parts[1]), UTF_8);
        return pair.substring(pair.indexOf(':') + 1);
      } catch (IllegalArgumentException noBase64) {
        return "";
      }
    }
    return parts.length == 2 && parts[0].equalsIgnoreCase("Bearer") ? parts[1] : "";
  }
}
