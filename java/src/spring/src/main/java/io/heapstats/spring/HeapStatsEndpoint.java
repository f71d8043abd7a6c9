package io.heapstats.spring;

import io.heapstats.web.internal.Request;
import io.heapstats.web.internal.Response;
import io.heapstats.web.internal.Routes;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointAccessResolver;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/**
 * Gives the endpoint its place among the Actuator's, with their exposure, path and security. An
 * operation can neither read nor set a header, so the routes have a mapping of their own.
 */
@WebEndpoint(id = "heapstats")
class HeapStatsEndpoint {
  /** Just before the Actuator's own mapping. */
  static final int ORDER = -101;

  private static final EndpointId ID = EndpointId.of("heapstats");

  private final Routes routes;
  private final boolean isReadOnly;

  HeapStatsEndpoint(Routes routes, ApplicationContext context) {
    this.routes = routes;
    // Levels of access came with Spring Boot 3.4.
    String levels = "org.springframework.boot.actuate.endpoint.EndpointAccessResolver";
    isReadOnly = ClassUtils.isPresent(levels, getClass().getClassLoader()) && isReadOnly(context);
  }

  private static boolean isReadOnly(ApplicationContext context) {
    EndpointAccessResolver levels =
        context.getBeanProvider(EndpointAccessResolver.class).getIfAvailable();
    return levels != null && levels.accessFor(ID, Access.UNRESTRICTED) != Access.UNRESTRICTED;
  }

  /** What Jersey serves, which has no mapping. */
  @ReadOperation(produces = "application/json")
  public byte[] status() {
    return answer(new Request("GET", "api/status", null, name -> null)).body;
  }

  Response answer(Request request) {
    return isReadOnly
        ? routes.answerReadOnly(request, "The access to this endpoint is set to read-only.")
        : routes.answer(request);
  }

  /** From the pattern of its paths to its handler. Empty unless it is exposed on the web. */
  static Map<String, Object> mapping(
      ObjectProvider<HeapStatsEndpoint> endpoint,
      ObjectProvider<PathMappedEndpoints> paths,
      Function<HeapStatsEndpoint, Object> handler) {
    return Optional.ofNullable(paths.getIfUnique())
        .map(it -> it.getPath(ID))
        .map(path -> Map.of(path + "/**", handler.apply(endpoint.getObject())))
        .orElse(Map.of());
  }
}
