package apps;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpSession;
import java.io.IOException;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.session.StandardManager;
import org.apache.catalina.startup.Tomcat;

/** Each visitor gets a session, and comes back once. The leak: sessions no longer expire. */
final class OnTomcat extends Application {
  private final Tomcat tomcat = new Tomcat();

  record Cart(String items) {}

  static final class Carts extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      HttpSession session = request.getSession();
      if (session.isNew()) {
        session.setAttribute("cart", new Cart(payload()));
        session.setMaxInactiveInterval(isLeaking ? -1 : 2);
      }
      response.getWriter().println("The cart of " + session.getId());
    }
  }

  OnTomcat() throws LifecycleException {
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", LOOPBACK);
    // By default it looks for expired sessions once a minute.
    tomcat.getEngine().setBackgroundProcessorDelay(1);
    StandardManager sessions = new StandardManager();
    sessions.setProcessExpiresFrequency(1);
    Context context = tomcat.addContext("/shop", null);
    context.setManager(sessions);
    Tomcat.addServlet(context, "carts", new Carts()).addMapping("/cart");
    tomcat.start();
  }

  @Override
  void request(long number) throws IOException {
    int port = tomcat.getConnector().getLocalPort();
    String cookie = get(port, "/shop/cart", null).getHeaderField("Set-Cookie");
    get(port, "/shop/cart", cookie.substring(0, cookie.indexOf(';')));
  }
}
