package io.heapstats.internal;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Makes threads that keep neither the JVM nor their maker's class loader alive. */
public final class Daemons {
  private Daemons() {}

  /** It is not started. */
  public static Thread create(String name, Runnable work, @Nullable ClassLoader context) {
    // A new thread would otherwise hold the loaders of all code on this stack, up to JDK 23.
    PrivilegedAction<Thread> create = () -> new Thread(work, name);
    Thread thread = AccessController.doPrivileged(create);
    thread.setContextClassLoader(context);
    thread.setDaemon(true);
    return thread;
  }

  public static ThreadFactory named(String name) {
    return work -> create(name, work, null);
  }
}
