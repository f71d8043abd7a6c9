package scenarios.plugins;

import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.lang.reflect.Proxy;
import java.security.Provider;
import java.security.Security;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Timer;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import javax.management.JMException;
import javax.management.ObjectName;
import scenarios.fixture.Host;
import scenarios.fixture.Jni;

/** The ways to leak a loader with the JDK alone. */
public enum JdkLeak implements Host.Plugin {
  THREAD_LOCAL("thread \"http-worker\"", "JdkLeak.BUFFERS", "remove()") {
    @Override
    public void start() {
      BUFFERS.set(new Buffer());
    }

    @Override
    public void stop() {
      BUFFERS.remove();
    }
  },
  SOFT_THREAD_LOCAL("thread \"http-worker\"", "JdkLeak.BUFFERS", "soft reference") {
    @Override
    public void start() {
      BUFFERS.set(new SoftReference<>(new Buffer()));
    }

    @Override
    public void stop() {
      BUFFERS.remove();
    }
  },
  CONTEXT_LOADER("thread \"reaper\"", "contextClassLoader", "context class loader") {
    @Override
    public void start() {
      Thread thread = new Thread(Host.IDLE, "reaper");
      thread.setDaemon(true);
      thread.start();
      own = thread;
    }

    @Override
    public void stop() {
      ((Thread) own).interrupt();
    }
  },
  TIMER("thread \"refresher\"", "Timer.cancel()") {
    @Override
    public void start() {
      own = new Timer("refresher", true);
    }

    @Override
    public void stop() {
      ((Timer) own).cancel();
    }
  },
  EXECUTOR("thread \"pool-", "executor") {
    @Override
    public void start() throws Exception {
      own = Executors.newFixedThreadPool(1);
      ((ExecutorService) own).submit(() -> LockSupport.parkNanos(1)).get();
      // Until then its thread is one that runs the task, and is named as such.
      while (((ThreadPoolExecutor) own).getActiveCount() > 0) {
        Thread.sleep(1);
      }
    }

    @Override
    public void stop() {
      ((ExecutorService) own).shutdownNow();
    }
  },
  SHUTDOWN_HOOK("ApplicationShutdownHooks.hooks", "removeShutdownHook()") {
    @Override
    public void start() {
      own = new Thread(BUFFERS::remove);
      Runtime.getRuntime().addShutdownHook((Thread) own);
    }

    @Override
    public void stop() {
      Runtime.getRuntime().removeShutdownHook((Thread) own);
    }
  },
  CLASS_VALUE("class java.lang.String", "ClassValue scenarios.plugins.JdkLeak.META") {
    @Override
    public void start() {
      own = META.get(String.class);
    }

    @Override
    public void stop() {
      META.remove(String.class);
    }
  },
  JDBC_DRIVER("DriverManager.registeredDrivers", "deregisterDriver()") {
    @Override
    public void start() throws Exception {
      Class<?>[] driver = {Driver.class};
      own = Proxy.newProxyInstance(Buffer.class.getClassLoader(), driver, (a, b, c) -> "driver");
      DriverManager.registerDriver((Driver) own);
    }

    @Override
    public void stop() throws Exception {
      DriverManager.deregisterDriver((Driver) own);
    }
  },
  MBEAN("JdkLeak$Buffer", "unregisterMBean()") {
    @Override
    public void start() throws JMException {
      own = new ObjectName("shop:type=Buffer");
      ManagementFactory.getPlatformMBeanServer().registerMBean(new Buffer(), (ObjectName) own);
    }

    @Override
    public void stop() throws JMException {
      ManagementFactory.getPlatformMBeanServer().unregisterMBean((ObjectName) own);
    }
  },
  SECURITY_PROVIDER("JdkLeak$Ciphers", "removeProvider()") {
    @Override
    public void start() {
      Security.addProvider(new Ciphers());
    }

    @Override
    public void stop() {
      Security.removeProvider("shop");
    }
  },
  LOGGING_HANDLER("JdkLeak$Audit", "removeHandler()") {
    @Override
    public void start() {
      own = new Audit();
      Logger.getGlobal().addHandler((Handler) own);
    }

    @Override
    public void stop() {
      Logger.getGlobal().removeHandler((Handler) own);
    }
  },
  /** JDK 8 keeps each level for good, so there this one cannot be stopped. */
  LOGGING_LEVEL("JdkLeak$Verbose", "Level.parse()") {
    @Override
    public void start() {
      Logger.getGlobal().setLevel(new Verbose());
    }

    @Override
    public void stop() {
      Logger.getGlobal().setLevel(Level.parse("350"));
    }
  },
  CLASS_KEY("Host.NAMES", "HashMap key", "keyed by Class") {
    @Override
    public void start() {
      Host.NAMES.put(Buffer.class, "buffer");
    }

    @Override
    public void stop() {
      Host.NAMES.remove(Buffer.class);
    }
  },
  WEAK_MAP_VALUE("Host.NOTES", "WeakHashMap value", "holds its own key") {
    @Override
    public void start() {
      Host.NOTES.put(Buffer.class, new Buffer());
    }

    @Override
    public void stop() {
      Host.NOTES.remove(Buffer.class);
    }
  },
  JNI_GLOBAL("a JNI global reference: scenarios.plugins.JdkLeak$Buffer", "DeleteGlobalRef") {
    @Override
    public void start() {
      own = Jni.holdGlobally(new Buffer());
    }

    @Override
    public void stop() {
      Jni.release((Long) own);
    }
  };

  private static final ThreadLocal<Object> BUFFERS = new ThreadLocal<>();
  private static final ClassValue<Buffer> META =
      new ClassValue<Buffer>() {
        @Override
        protected Buffer computeValue(Class<?> type) {
          return new Buffer();
        }
      };

  /** What it needs to stop. */
  private static Object own;

  private final String expected;

  JdkLeak(String... expected) {
    this.expected = String.join("\n", expected);
  }

  @Override
  public String[] expected() {
    return expected.split("\n", -1);
  }

  /** What makes {@link Buffer} an MBean. */
  public interface BufferMBean {}

  static final class Buffer implements BufferMBean {}

  static final class Audit extends StreamHandler {}

  static final class Ciphers extends Provider {
    private static final long serialVersionUID = 1;

    @SuppressWarnings("deprecation") // JDK 8 has no other constructor.
    Ciphers() {
      super("shop", 1.0, "");
    }
  }

  static final class Verbose extends Level {
    private static final long serialVersionUID = 1;

    Verbose() {
      super("VERBOSE", 351);
    }
  }
}
