package apps;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;

/** It has started when its constructor returns. It is healthy until its leak is switched on. */
abstract class Application {
  static final String LOOPBACK = "127.0.0.1";

  /** What a request makes, and leaves behind once it leaks. */
  static final int PAYLOAD_BYTES = 16 * 1024;

  static volatile boolean isLeaking;

  /** Makes one request, and throws unless it is answered. */
  abstract void request(long number) throws Exception;

  static String payload() {
    return "x".repeat(PAYLOAD_BYTES);
  }

  static HttpURLConnection get(int port, String path, String cookie) throws IOException {
    URI uri = URI.create("http://" + LOOPBACK + ":" + port + path);
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    if (cookie != null) {
      connection.setRequestProperty("Cookie", cookie);
    }
    try (InputStream body = connection.getInputStream()) {
      if (body.readAllBytes().length == 0) {
        throw new IOException("An empty answer from " + uri);
      }
    }
    return connection;
  }
}
