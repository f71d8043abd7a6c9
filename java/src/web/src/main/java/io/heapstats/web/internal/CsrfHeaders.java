package io.heapstats.web.internal;

import java.io.UnsupportedEncodingException;
import java.net.URLEncoder;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The response headers that hand a client the token which Spring Security wants with each POST.
 *
 * <p>Reading a token can start a session in the host, so it is read only for a request that asks.
 * No foreign page can ask, as it cannot add a header, and none can read the answer. Spring
 * Security's classes are the application's, of any release, so they are called by reflection.
 */
public final class CsrfHeaders {
  /** Each is the name of a token's interface, and of the request's attribute that has the token. */
  public static final String IN_WEBFLUX = "org.springframework.security.web.server.csrf.CsrfToken";

  private static final String IN_SERVLETS = "org.springframework.security.web.csrf.CsrfToken";

  private CsrfHeaders() {}

  public static boolean areAskedFor(Request request) {
    return request.header("X-HeapStats-CSRF").equalsIgnoreCase("fetch");
  }

  /** Empty unless the request asks for them and the host has a token. */
  public static Map<String, String> ofServlet(
      Request request, Function<String, @Nullable Object> attributes) {
    Object token = areAskedFor(request) ? attributes.apply(IN_SERVLETS) : null;
    return token == null ? Collections.emptyMap() : of(token, IN_SERVLETS);
  }

  public static Map<String, String> ofWebFlux(Object token) {
    return of(token, IN_WEBFLUX);
  }

  private static Map<String, String> of(Object token, String typeName) {
    try {
      // The token's own class need not be public.
      Class<?> type = Class.forName(typeName, false, token.getClass().getClassLoader());
      Map<String, String> headers = new LinkedHashMap<>();
      headers.put(
          "X-HeapStats-CSRF-Field",
          encoded(type, token, "getParameterName") + "=" + encoded(type, token, "getToken"));
      headers.put("X-HeapStats-CSRF-Header", encoded(type, token, "getHeaderName"));
      return headers;
    } catch (ReflectiveOperationException | UnsupportedEncodingException e) {
      throw new IllegalStateException("Cannot read the CSRF token of Spring Security.", e);
    }
  }

  /** As in a form. A token may come from the client's cookie, and so have any character. */
  private static String encoded(Class<?> type, Object token, String getter)
      throws ReflectiveOperationException, UnsupportedEncodingException {
    return URLEncoder.encode(String.valueOf(type.getMethod(getter).invoke(token)), "UTF-8");
  }
}
