package io.heapstats.spring;

import io.heapstats.web.internal.CsrfHeaders;
import io.heapstats.web.internal.Request;
import io.heapstats.web.internal.Response;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.endpoint.web.PathMappedEndpoints;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.server.PathContainer;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.reactive.HandlerMapping;
import org.springframework.web.reactive.handler.SimpleUrlHandlerMapping;
import org.springframework.web.server.ServerWebExchange;
import org.springframework.web.server.WebHandler;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The routes on Spring WebFlux, on whichever port the Actuator has. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnClass(SimpleUrlHandlerMapping.class)
final class WebFluxRoutes {
  @Bean
  SimpleUrlHandlerMapping heapStatsHandlerMapping(
      ObjectProvider<HeapStatsEndpoint> endpoint, ObjectProvider<PathMappedEndpoints> paths) {
    return new SimpleUrlHandlerMapping(
        HeapStatsEndpoint.mapping(endpoint, paths, WebFluxRoutes::handler),
        HeapStatsEndpoint.ORDER);
  }

  private static WebHandler handler(HeapStatsEndpoint endpoint) {
    return exchange -> {
      ServerHttpRequest in = exchange.getRequest();
      PathContainer path =
          exchange.getRequiredAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE);
      Request request =
          new Request(
              in.getMethod().name(),
              path.value(),
              in.getURI().getRawQuery(),
              in.getHeaders()::getFirst);
      // It blocks. A client that leaves must not interrupt what others share.
      return Mono.<Response>create(
              sink ->
                  Schedulers.boundedElastic()
                      .schedule(() -> sink.success(endpoint.answer(request))))
          .delayUntil(response -> addCsrfHeaders(request, exchange))
          .flatMap(response -> write(response, exchange.getResponse()));
    };
  }

  /** The token is made and saved only when something subscribes to it. */
  private static Mono<?> addCsrfHeaders(Request request, ServerWebExchange exchange) {
    Object deferred = exchange.getAttribute(CsrfHeaders.IN_WEBFLUX);
    return CsrfHeaders.areAskedFor(request) && deferred instanceof Mono<?> token
        ? token
            .map(CsrfHeaders::ofWebFlux)
            .doOnNext(headers -> headers.forEach(exchange.getResponse().getHeaders()::set))
        : Mono.empty();
  }

  private static Mono<Void> write(Response response, ServerHttpResponse out) {
    out.setStatusCode(HttpStatusCode.valueOf(response.status));
    response.headers.forEach(out.getHeaders()::set);
    return out.writeWith(Mono.fromSupplier(() -> out.bufferFactory().wrap(response.body)));
  }
}
