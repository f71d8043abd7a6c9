package apps;

import io.heapstats.HeapStats;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import javax.sql.DataSource;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * A Spring Boot application with Hibernate and H2, which writes a few profiles of itself at rest.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class Idling {
  Idling() {}

  public static void main(String[] args) throws Exception {
    String[] arguments = {"--server.port=0", "--server.address=127.0.0.1"};
    try (ConfigurableApplicationContext context = SpringApplication.run(Idling.class, arguments)) {
      try (Connection connection = context.getBean(DataSource.class).getConnection();
          Statement sql = connection.createStatement()) {
        sql.execute("create table product (id bigint primary key, name varchar(40))");
        sql.execute("create index on product (name)");
        sql.execute("insert into product select x, 'product ' || x from system_range(1, 50000)");
      }
      for (int i = 0; i < 4; i++) {
        HeapStats.profile().writeTo(Path.of(i + ".heapstats"));
        Thread.sleep(300);
      }
    }
  }
}
