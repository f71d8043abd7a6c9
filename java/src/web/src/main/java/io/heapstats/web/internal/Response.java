package io.heapstats.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Map;

/** An answer, for any server. */
public final class Response {
  public final int status;
  public final Map<String, String> headers = new LinkedHashMap<>();
  public final byte[] body;

  Response(int status, String type, byte[] body) {
    this.status = status;
    this.body = body;
    headers.put("Content-Type", type);
    headers.put("Content-Security-Policy", Page.POLICY + "; frame-ancestors 'none'");
    headers.put("X-Content-Type-Options", "nosniff");
    headers.put("Cross-Origin-Resource-Policy", "same-origin");
    headers.put("Referrer-Policy", "no-referrer");
    headers.put("Cache-Control", "no-store");
    // By this the page tells our refusals from those of the host's security.
    headers.put("X-HeapStats", "1");
  }

  static Response json(byte[] body) {
    return new Response(200, "application/json", body);
  }

  static Response html(String page) {
    return new Response(200, "text/html;charset=utf-8", page.getBytes(UTF_8));
  }

  /** {@code name} is never a user's text. */
  Response savedAs(String name) {
    headers.put("Content-Disposition", "attachment; filename=\"" + name + "\"");
    return this;
  }
}
