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
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.servlet.HandlerMapping;
import org.springframework.web.servlet.handler.SimpleUrlHandlerMapping;

/** The routes on Spring MVC, on whichever port the Actuator has. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(SimpleUrlHandlerMapping.class)
final class MvcRoutes {
  @Bean
  SimpleUrlHandlerMapping heapStatsHandlerMapping(
      ObjectProvider<HeapStatsEndpoint> endpoint, ObjectProvider<PathMappedEndpoints> paths) {
    return new SimpleUrlHandlerMapping(
        HeapStatsEndpoint.mapping(endpoint, paths, MvcRoutes::handler), HeapStatsEndpoint.ORDER);
  }

  private static HttpRequestHandler handler(HeapStatsEndpoint endpoint) {
    return (in, out) -> {
      String path = (String) in.getAttribute(HandlerMapping.PATH_WITHIN_HANDLER_MAPPING_ATTRIBUTE);
      Request request = new Request(in.getMethod(), path, in.getQueryString(), in::getHeader);
      Response response = endpoint.answer(request);
      out.setStatus(response.status);
      response.headers.forEach(out::setHeader);
      CsrfHeaders.ofServlet(request, in::getAttribute).forEach(out::setHeader);
      out.setContentLength(response.body.length);
      out.getOutputStream().write(response.body);
    };
  }
}
