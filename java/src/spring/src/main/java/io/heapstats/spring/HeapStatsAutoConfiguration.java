package io.heapstats.spring;

import io.heapstats.HeapMonitor;
import io.heapstats.micrometer.HeapStatsMetrics;
import io.heapstats.web.internal.Hosted;
import java.util.Objects;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.AnyNestedCondition;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/**
 * Runs a monitor, the endpoint and the metrics, once {@code heapstats} is exposed or {@code
 * heapstats.monitor} is {@code true}. Until then it loads nothing.
 */
@AutoConfiguration
@ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
public final class HeapStatsAutoConfiguration {
  HeapStatsAutoConfiguration() {}

  @Bean
  @Lazy(false)
  @Conditional(IsWanted.class)
  Hosted heapStats(Environment environment, ObjectProvider<HeapMonitor> applicationsOwn) {
    // It must be running by now, so that no second one starts.
    applicationsOwn.forEach(Objects::requireNonNull);
    return new Hosted(environment::getProperty, LogFactory.getLog(getClass())::warn);
  }

  @Bean
  @ConditionalOnAvailableEndpoint
  HeapStatsEndpoint heapStatsEndpoint(Hosted hosted, ApplicationContext context) {
    return new HeapStatsEndpoint(hosted.routes, context);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.binder.MeterBinder")
  @Conditional(IsWanted.class)
  static final class Metrics {
    @Bean
    @ConditionalOnMissingBean
    HeapStatsMetrics heapStatsMetrics() {
      return new HeapStatsMetrics();
    }
  }

  static final class IsWanted extends AnyNestedCondition {
    IsWanted() {
      super(ConfigurationPhase.REGISTER_BEAN);
    }

    @ConditionalOnAvailableEndpoint(endpoint = HeapStatsEndpoint.class)
    static final class IsExposed {}

    @ConditionalOnProperty(name = "heapstats.monitor", havingValue = "true")
    static final class IsAskedFor {}
  }
}
