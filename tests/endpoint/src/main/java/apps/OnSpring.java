package apps;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.core.env.Environment;

/** A Spring Boot application with no code for the library. */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
public final class OnSpring {
  OnSpring() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    String[] arguments = {"--server.port=0", "--server.address=127.0.0.1"};
    Environment settings = SpringApplication.run(OnSpring.class, arguments).getEnvironment();
    String port =
        settings.getProperty(
            "local.management.port", settings.getProperty("local.server.port", ""));
    Shop.serve("http://127.0.0.1:" + port + System.getProperty("base", "/actuator/heapstats/"));
  }
}
