package apps;

import io.heapstats.HeapMonitor;
import io.heapstats.web.DiagnosticsServer;

/** The JDK's server, with a monitor if {@code heapstats.interval} is set. */
public final class OnJdk {
  private OnJdk() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    if (System.getProperty("heapstats.interval") != null) {
      HeapMonitor.builder().start();
    }
    Shop.serve(DiagnosticsServer.start(0).uri().toString());
  }
}
