package io.heapstats.web.internal;

import com.sun.net.httpserver.HttpServer;
import io.heapstats.internal.budget.FullHeap;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.trace.Threads;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Looks after the two threads of the JDK's server, each of which dies of an {@code
 * OutOfMemoryError}. Without the dispatcher, which accepts connections, the port stays open with
 * nobody behind it. Without the timer, nothing closes a connection that its client has forgotten.
 */
final class ServerThreads {
  private static final String DISPATCHER = "HTTP-Dispatcher";
  private static final long REST_MILLIS = 200;

  private final FullHeap fullHeap = new FullHeap();
  private volatile boolean isStopped;
  private volatile boolean hasLostTimer;

  /** A step in the start of a server, which starts a thread. */
  private interface Step<T> {
    T run() throws IOException;
  }

  /** Makes a server that is not bound yet. That starts its timer. */
  HttpServer create() throws IOException {
    return adopt(HttpServer::create, this::onTimerDeath);
  }

  /** Starts the server's dispatcher. */
  void start(HttpServer server) throws IOException {
    // The first use of a class takes room on the heap, and these are needed when there is none.
    Daemons.rest(0);
    isFull();
    Step<HttpServer> start =
        () -> {
          server.start();
          return server;
        };
    adopt(start, this::onDispatcherDeath);
  }

  private static <T> T adopt(Step<T> step, Thread.UncaughtExceptionHandler onDeath)
      throws IOException {
    // The server does not give its threads away. A thread inherits its maker's context class
    // loader, so one that nobody else has tells it from all others. From JDK 19 on the dispatcher
    // inherits nothing, and is known by its name, which it lacks on JDK 8.
    Set<Thread> earlier = new HashSet<>(Threads.platform());
    ClassLoader mark = new ClassLoader() {};
    Thread.currentThread().setContextClassLoader(mark);
    try {
      return step.run();
    } finally {
      Thread.currentThread().setContextClassLoader(null);
      for (Thread thread : Threads.platform()) {
        if (thread.getContextClassLoader() == mark
            || (thread.getName().equals(DISPATCHER) && !earlier.contains(thread))) {
          thread.setContextClassLoader(null);
          thread.setUncaughtExceptionHandler(onDeath);
        }
      }
    }
  }

  /** Whether the server has stopped closing idle connections, so that none may be kept open. */
  boolean hasLostTimer() {
    return hasLostTimer;
  }

  /** A timer forgets its tasks as it dies, so it cannot go on. */
  private void onTimerDeath(Thread thread, Throwable thrown) {
    hasLostTimer = true;
    Daemons.reportUnlessOutOfMemory(thread, thrown);
  }

  /** Stopping the server waits for its dispatcher, so call this first. */
  void stop() {
    isStopped = true;
  }

  /** This runs on the dying thread, which takes up its loop again once the heap has room. */
  @SuppressWarnings("DoNotCall") // It is the loop that is wanted, on this very thread.
  private void onDispatcherDeath(Thread thread, Throwable thrown) {
    if (!(thrown instanceof OutOfMemoryError)) {
      thread.getThreadGroup().uncaughtException(thread, thrown);
      return;
    }
    while (true) {
      try {
        fullHeap.allocationFailed(now());
        do {
          Daemons.rest(REST_MILLIS);
        } while (isFull() && !isStopped);
        thread.run();
        return;
      } catch (OutOfMemoryError again) {
        if (isStopped) {
          return;
        }
      }
    }
  }

  private boolean isFull() {
    return fullHeap.isFull(now());
  }

  private static long now() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
