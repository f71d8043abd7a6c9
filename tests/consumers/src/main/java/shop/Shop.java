package shop;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.web.DiagnosticsServer;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** A user's program. It fails unless the count is exact, and comes from the fast engine. */
public final class Shop {
  static final List<Order> ORDERS = new ArrayList<>();

  static final class Order {}

  private Shop() {}

  public static void main(String[] args) throws Exception {
    while (ORDERS.size() < 1000) {
      ORDERS.add(new Order());
    }
    HeapSnapshot snapshot = HeapStats.snapshot();
    if (snapshot.instancesOf(Order.class) != 1000 || snapshot.engine() != Engine.DIRECT) {
      throw new AssertionError(snapshot + "\n" + HeapStats.capabilities());
    }
    try (DiagnosticsServer server = DiagnosticsServer.start(0);
        InputStream json = server.uri().resolve("api/snapshot").toURL().openStream()) {
      System.out.println("1000 orders, in " + json.readAllBytes().length + " bytes of JSON");
    }
  }
}
