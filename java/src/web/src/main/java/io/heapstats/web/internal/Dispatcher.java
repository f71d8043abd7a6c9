package io.heapstats.web.internal;

import io.heapstats.internal.budget.FullHeap;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.trace.Threads;
import java.util.concurrent.TimeUnit;

/**
 * Keeps the one thread of the JDK's server that accepts connections alive. It dies of an {@code
 * OutOfMemoryError}, and the port then stays open with nobody behind it.
 */
final class Dispatcher implements Thread.UncaughtExceptionHandler {
  private static final long REST_MILLIS = 200;

  private final FullHeap fullHeap = new FullHeap();
  private volatile boolean isStopped;

  /**
   * Runs {@code start}, which starts a server on this thread's behalf, and looks after its thread.
   */
  void adopt(Runnable start) {
    // The first use of a class takes room on the heap, and these are needed when there is none.
    Daemons.rest(0);
    isFull();
    // The server does not give its thread away, and JDK 8 does not name it. A thread inherits its
    // maker's context class loader, so one that nobody else has tells it from all others.
    ClassLoader mark = new ClassLoader() {};
    Thread.currentThread().setContextClassLoader(mark);
    try {
      start.run();
    } finally {
      Thread.currentThread().setContextClassLoader(null);
    }
    for (Thread thread : Threads.platform()) {
      if (thread.getContextClassLoader() == mark) {
        thread.setContextClassLoader(null);
        thread.setUncaughtExceptionHandler(this);
      }
    }
  }

  /** Stopping the server waits for its thread, so call this first. */
  void stop() {
    isStopped = true;
  }

  /** This runs on the dying thread, which takes up its loop again once the heap has room. */
  @Override
  @SuppressWarnings("DoNotCall") // It is the loop that is wanted, on this very thread.
  public void uncaughtException(Thread thread, Throwable thrown) {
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
