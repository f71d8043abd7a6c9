package shop;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.heapstats.Leaks;
import io.heapstats.junit.NoInstancesAfter;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class ShopTest {
  @Test
  @NoInstancesAfter(Shop.Order.class)
  void aLeakIsNamedAndThenMended() {
    Shop.ORDERS.add(new Shop.Order());
    WeakReference<Object> order = new WeakReference<>(Shop.ORDERS.get(0));

    String trace =
        assertThrows(AssertionError.class, () -> Leaks.assertCollected(order)).getMessage();
    assertTrue(trace.contains("shop.Shop.ORDERS"), trace);
    Shop.ORDERS.clear();
  }
}
