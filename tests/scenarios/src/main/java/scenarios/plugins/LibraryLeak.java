package scenarios.plugins;

import brave.propagation.CurrentTraceContext;
import brave.propagation.ThreadLocalCurrentTraceContext;
import brave.propagation.TraceContext;
import com.mysql.cj.jdbc.AbandonedConnectionCleanupThread;
import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.reactivex.Single;
import io.reactivex.schedulers.Schedulers;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Collections;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LifeCycle;
import org.apache.logging.log4j.core.impl.Log4jContextFactory;
import scenarios.fixture.Host;

/** Leaks that people have reported, with the libraries that they were reported of. */
public enum LibraryLeak implements Host.Plugin {
  /** https://github.com/netty/netty/issues/6891 */
  NETTY("thread \"http-worker\"", "InternalThreadLocalMap.slowThreadLocalMap", "remove()") {
    @Override
    public void start() {
      InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
      new FastThreadLocal<String>().set("request");
    }

    @Override
    public void stop() {
      FastThreadLocal.removeAll();
    }
  },
  /** https://github.com/ReactiveX/RxJava/issues/6973 */
  RXJAVA("thread \"Rx", "shutdownNow()") {
    @Override
    public void start() {
      own = Single.just(1).subscribeOn(Schedulers.computation()).blockingGet();
    }

    @Override
    public void stop() {
      Schedulers.shutdown();
    }
  },
  /** https://github.com/apache/gravitino/pull/12124 */
  MYSQL("DriverManager.registeredDrivers", "thread \"mysql-cj-abandoned-connection-cleanup\"") {
    @Override
    public void start() throws Exception {
      own = new com.mysql.cj.jdbc.Driver();
    }

    @Override
    public void stop() throws Exception {
      AbandonedConnectionCleanupThread.uncheckedShutdown();
      // Asking for the drivers loads those of other loaders into this one.
      DriverManager.getDrivers();
      for (Driver driver : Collections.list(DriverManager.getDrivers())) {
        DriverManager.deregisterDriver(driver);
      }
    }
  },
  /** https://github.com/projectnessie/nessie/pull/8433 */
  LOG4J("unregisterMBean()", "removeShutdownHook()", "org.apache.logging.log4j.core") {
    @Override
    public void start() {
      // Else it leaves objects of its own on the thread too.
      System.setProperty("log4j2.enable.threadlocals", "false");
      // With the servlet API in sight it would leave its shutdown to a container.
      System.setProperty("log4j2.isWebapp", "false");
      own = LogManager.getLogger("shop");
    }

    @Override
    public void stop() {
      LogManager.shutdown();
      Log4jContextFactory factory = (Log4jContextFactory) LogManager.getFactory();
      ((LifeCycle) factory.getShutdownCallbackRegistry()).stop();
    }
  },
  /** https://github.com/openzipkin/brave/issues/785 */
  BRAVE("thread \"http-worker\"", "brave.propagation.", "remove()") {
    @Override
    public void start() {
      TraceContext span = TraceContext.newBuilder().traceId(1).spanId(1).build();
      own = ThreadLocalCurrentTraceContext.create().newScope(span);
    }

    @Override
    public void stop() {
      ((CurrentTraceContext.Scope) own).close();
    }
  };

  private static Object own;

  private final String expected;

  LibraryLeak(String... expected) {
    this.expected = String.join("\n", expected);
  }

  @Override
  public String[] expected() {
    return expected.split("\n", -1);
  }
}
