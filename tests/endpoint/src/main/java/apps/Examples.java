package apps;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;

/** The application that the examples in the docs speak of. */
public class Examples {
  private static final Map<Integer, Order> ORDERS = new HashMap<>();

  protected static final MeterRegistry registry = new SimpleMeterRegistry();
  protected static final Order order = new Order();
  protected static final Host host = new Host();
  protected static final Store shop = new Store();
  protected static final Pager pager = System.out::println;
  protected static final ClassLoader loader = new URLClassLoader(new URL[0]);

  protected Examples() {}

  public static final class Order {}

  public interface Pager {
    void send(String message);
  }

  public static final class Session {
    public void logOut() {}
  }

  public static final class Host {
    public URLClassLoader load(String name) throws IOException {
      return new URLClassLoader(name, new URL[0], null);
    }
  }

  public static final class Store {
    private final Map<Integer, Order> cache = new HashMap<>();

    public Object cache() {
      return cache;
    }

    public void serve(int orders) {
      for (int i = 0; i < orders; i++) {
        cache.put(i % 100, new Order());
      }
    }

    public Session logIn(String name) {
      return new Session();
    }

    public void checkOut() {
      serve(1);
    }
  }

  protected static void serve(int orders) {
    for (int i = 0; i < orders; i++) {
      ORDERS.put(i, new Order());
    }
  }

  protected static void log(Object one, Object other) {
    System.out.println(one + " " + other);
  }

  protected static WeakReference<ClassLoader> runPlugin() {
    return new WeakReference<>(loader);
  }
}
