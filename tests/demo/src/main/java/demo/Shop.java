package demo;

import io.heapstats.ClassTracker;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntUnaryOperator;

/** The application under watch. */
final class Shop {
  /** The leak: nothing is ever removed. */
  private final Map<String, Order> cache = new HashMap<>();

  static final class Order {
    final int[] prices = new int[4];
  }

  /** A plug-in's code. */
  public static final class Discount implements IntUnaryOperator {
    @Override
    public int applyAsInt(int price) {
      return price * 9 / 10;
    }
  }

  void serve(int orders) {
    for (int i = 0; i < orders; i++) {
      cache.put("order-" + cache.size(), new Order());
    }
  }

  /** Loads a plug-in in a loader of its own, uses it once, and drops it. */
  void runPlugin(String name) throws IOException, ReflectiveOperationException {
    URL code = Shop.class.getProtectionDomain().getCodeSource().getLocation();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {code}, null)) {
      ClassTracker.label(loader, name);
      Class<?> plugin = loader.loadClass("demo.Shop$Discount");
      IntUnaryOperator discount = (IntUnaryOperator) plugin.getConstructor().newInstance();
      int[] prices = cache.get("order-0").prices;
      prices[0] = discount.applyAsInt(prices[0]);
    }
  }
}
