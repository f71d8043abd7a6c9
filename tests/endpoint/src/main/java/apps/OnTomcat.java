package apps;

import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;

/** The servlet of the system property {@code servlet}, in Tomcat. */
public final class OnTomcat {
  private OnTomcat() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    Tomcat tomcat = new Tomcat();
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    Context context = tomcat.addContext("/shop", null);
    Wrapper servlet = Tomcat.addServlet(context, "heapstats", System.getProperty("servlet"));
    servlet.addInitParameter("heapstats.pause.budget", "100%");
    servlet.addMapping("/admin/heap/*");
    servlet.setLoadOnStartup(1);
    tomcat.start();
    Shop.serve("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/shop/admin/heap/");
  }
}
