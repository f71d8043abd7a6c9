package io.heapstats.web.internal;

import io.heapstats.internal.settings.Lookup;
import org.jspecify.annotations.Nullable;

/** A request, from any server. */
public final class Request {
  final String method;

  /** Below the base, with no slash in front. */
  final String path;

  /** Not decoded. */
  final String query;

  private final Lookup headers;

  public Request(String method, @Nullable String path, @Nullable String query, Lookup headers) {
    this.method = method;
    this.path = path == null ? "" : path.replaceFirst("^/", "");
    this.query = query == null ? "" : query;
    this.headers = headers;
  }

  /** The same request for another path. */
  Request below(String path) {
    return new Request(method, path, query, headers);
  }

  /** Empty if it is missing. */
  String header(String name) {
    String value = headers.get(name);
    return value == null ? "" : value.trim();
  }
}
