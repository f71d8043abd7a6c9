package apps;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/**
 * Spring Boot with a full Caffeine cache that keeps evicting. The leak: a bean's map keeps the
 * orders that are done.
 */
final class OnSpring extends Application {
  private final int port =
      SpringApplication.run(
              Shop.class,
              "--server.port=0",
              "--server.address=" + LOOPBACK,
              "--spring.cache.type=caffeine",
              "--spring.cache.caffeine.spec=maximumSize=1000")
          .getEnvironment()
          .getRequiredProperty("local.server.port", Integer.class);

  record Product(long number, String description) {}

  record Order(long number, String invoice) {}

  record Receipt(long order, long product) {}

  @SpringBootConfiguration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  @EnableCaching
  @Import({Catalog.class, Checkout.class})
  static class Shop {}

  static class Catalog {
    @Cacheable("products")
    public Product find(long number) {
      return new Product(number, payload());
    }
  }

  @RestController
  static class Checkout {
    private final Map<Long, Order> pending = new ConcurrentHashMap<>();
    private final Catalog catalog;

    Checkout(Catalog catalog) {
      this.catalog = catalog;
    }

    @GetMapping("/buy")
    Receipt buy(@RequestParam("order") long order, @RequestParam("product") long product) {
      pending.put(order, new Order(order, payload()));
      Receipt receipt = new Receipt(order, catalog.find(product).number());
      if (!isLeaking) {
        pending.remove(order);
      }
      return receipt;
    }
  }

  @Override
  void request(long number) throws IOException {
    long product = number % 4 == 0 ? number % 100 : number;
    get(port, "/buy?order=" + number + "&product=" + product, null);
  }
}
