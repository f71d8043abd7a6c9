package io.heapstats.internal.events;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Makes threads that keep neither the JVM nor their maker's class loader alive. */
public final class Daemons {
  private Daemons() {}

  /** It is not started. */
  public static Thread create(String name, Runnable work, @Nullable ClassLoader context) {
    return create(() -> new Thread(work, name), context);
  }

  /** Likewise for a subclass of {@code Thread}. */
  public static Thread create(PrivilegedAction<Thread> create, @Nullable ClassLoader context) {
    // A new thread would otherwise hold the loaders of all code on this stack, up to JDK 23.
    Thread thread = AccessController.doPrivileged(create);
    thread.setContextClassLoader(context);
    thread.setDaemon(true);
    return thread;
  }

  /**
   * Waits, and clears an interrupt, which would end each later wait at once. The first call loads
   * classes, so a thread makes one while the heap still has room. Later calls allocate nothing.
   */
  public static void rest(long millis) {
    if (millis > 0) {
      Thread.interrupted();
    }
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(millis));
  }

  /**
   * For a pool. Its threads allocate while they wait for work, so a full heap can end them. The
   * pool starts others when they are needed, and the application need not hear of it.
   */
  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = create(name, work, null);
      thread.setUncaughtExceptionHandler(Daemons::reportUnlessOutOfMemory);
      return thread;
    };
  }

  /** Gives what has ended a thread to the application's handler, which may well end the JVM. */
  public static void reportUnlessOutOfMemory(Thread thread, Throwable thrown) {
    if (!(thrown instanceof OutOfMemoryError)) {
      thread.getThreadGroup().uncaughtException(thread, thrown);
    }
  }
}
