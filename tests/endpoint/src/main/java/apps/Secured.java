package apps;

import static org.springframework.security.config.Customizer.withDefaults;
import static org.springframework.security.config.http.SessionCreationPolicy.STATELESS;

import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.servlet.ServletRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.annotation.web.configurers.CsrfConfigurer;
import org.springframework.security.config.web.server.ServerHttpSecurity;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.csrf.CookieCsrfTokenRepository;
import org.springframework.security.web.csrf.XorCsrfTokenRequestAttributeHandler;
import org.springframework.security.web.server.SecurityWebFilterChain;
import org.springframework.security.web.server.csrf.CookieServerCsrfTokenRepository;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/**
 * A Spring Boot application behind Spring Security, with a POST route of its own. It has Spring
 * Security's defaults, unless the system property {@code csrf} names one of the chains here.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@EnableAutoConfiguration
@RestController
public final class Secured {
  Secured() {}

  public static void main(String[] args) throws Exception {
    Shop.open();
    String[] arguments = {
      "--server.port=0", "--server.address=127.0.0.1", "--spring.security.user.password=secret"
    };
    Environment settings = SpringApplication.run(Secured.class, arguments).getEnvironment();
    String own = settings.getProperty("local.server.port", "");
    Files.writeString(Path.of("orders"), "http://127.0.0.1:" + own + "/orders");
    String port = settings.getProperty("local.management.port", own);
    Shop.serve(
        "http://127.0.0.1:"
            + port
            + (settings.containsProperty("servlet") ? "/heap/" : "/actuator/heapstats/"));
  }

  @PostMapping("/orders")
  String order() {
    return "ordered";
  }

  /** By reflection, as the servlet's type differs between the releases of Spring Boot. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty("servlet")
  static final class WithServlet {
    @Bean
    ServletRegistrationBean<?> heap() throws ReflectiveOperationException {
      Class<?> type = Class.forName(System.getProperty("servlet"));
      Class<?> servlet = type.getSuperclass().getSuperclass().getInterfaces()[0];
      return ServletRegistrationBean.class
          .getConstructor(servlet, String[].class)
          .newInstance(type.getConstructor().newInstance(), new String[] {"/heap/*"});
    }
  }

  /** With no session each request is a login, which replaces the token. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "csrf", havingValue = "stateless")
  static final class Stateless {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(it -> it.anyRequest().authenticated())
          .httpBasic(withDefaults())
          .sessionManagement(it -> it.sessionCreationPolicy(STATELESS))
          .csrf(it -> it.csrfTokenRepository(new CookieCsrfTokenRepository()))
          .build();
    }
  }

  /** It hands out a masked token and takes only the cookie's, as Spring Security 5.8 advised. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "csrf", havingValue = "unmasked")
  static final class Unmasked {
    @Bean
    @SuppressWarnings("UnnecessaryMethodReference") // It leaves the handler's other method behind.
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      return http.authorizeHttpRequests(it -> it.anyRequest().authenticated())
          .httpBasic(withDefaults())
          .csrf(
              it ->
                  it.csrfTokenRepository(CookieCsrfTokenRepository.withHttpOnlyFalse())
                      .csrfTokenRequestHandler(new XorCsrfTokenRequestAttributeHandler()::handle))
          .build();
    }
  }

  /** It takes a masked token in a form, and the cookie's in a header. It is new in release 7. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "csrf", havingValue = "spa")
  static final class SinglePage {
    @Bean
    SecurityFilterChain chain(HttpSecurity http) throws Exception {
      Method spa = CsrfConfigurer.class.getMethod("spa");
      return http.authorizeHttpRequests(it -> it.anyRequest().authenticated())
          .formLogin(withDefaults())
          .httpBasic(withDefaults())
          .csrf(it -> ReflectionUtils.invokeMethod(spa, it))
          .build();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnProperty(name = "csrf", havingValue = "reactive-cookie")
  static final class ReactiveCookie {
    @Bean
    SecurityWebFilterChain chain(ServerHttpSecurity http) {
      return http.authorizeExchange(it -> it.anyExchange().authenticated())
          .formLogin(withDefaults())
          .httpBasic(withDefaults())
          .csrf(it -> it.csrfTokenRepository(new CookieServerCsrfTokenRepository()))
          .build();
    }
  }
}
