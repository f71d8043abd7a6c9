package io.heapstats.web.javax;

import io.heapstats.web.internal.CsrfHeaders;
import io.heapstats.web.internal.Hosted;
import io.heapstats.web.internal.Request;
import io.heapstats.web.internal.Response;
import java.io.IOException;
import java.util.Objects;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.jspecify.annotations.Nullable;

/**
 * Serves the page and its routes. Map it to a path that ends in {@code /*}, load it on start-up,
 * and protect it as your other administrative pages: it checks no identity.
 *
 * <p>It runs a {@link io.heapstats.HeapMonitor}, unless one is running or the init parameter {@code
 * heapstats.monitor} is {@code false}. Any other setting can be an init parameter too.
 */
public final class DiagnosticsServlet extends HttpServlet {
  private static final long serialVersionUID = 1;

  private transient volatile @Nullable Hosted hosted;

  /** For the container. */
  public DiagnosticsServlet() {}

  @Override
  public void init() {
    hosted = new Hosted(this::getInitParameter, this::log);
  }

  @Override
  protected void service(HttpServletRequest in, HttpServletResponse out) throws IOException {
    Request request =
        new Request(in.getMethod(), in.getPathInfo(), in.getQueryString(), in::getHeader);
    Response response = Objects.requireNonNull(hosted).routes.answer(request);
    out.setStatus(response.status);
    response.headers.forEach(out::setHeader);
    CsrfHeaders.ofServlet(request, in::getAttribute).forEach(out::setHeader);
    out.setContentLength(response.body.length);
    out.getOutputStream().write(response.body);
  }

  @Override
  public void destroy() {
    if (hosted != null) {
      hosted.close();
    }
  }
}
