package io.heapstats.web.internal;

import io.heapstats.internal.events.Daemons;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * The threads of the JDK's server. It reads and writes with no time limit, unless one is set for
 * all servers in the JVM. So a thread whose client stalls is interrupted, which closes the socket.
 */
final class Workers implements Executor, AutoCloseable {
  private static final int THREADS = 32;
  private static final int QUEUED = 2000;
  private static final long PATIENCE = TimeUnit.SECONDS.toNanos(10);

  /** While others wait for a thread. */
  private static final long BUSY_PATIENCE = TimeUnit.SECONDS.toNanos(1);

  private static final long LOOK_MILLIS = 200;
  private static final long CLOSING_SECONDS = 30;

  private final ThreadPoolExecutor pool =
      new ThreadPoolExecutor(
          THREADS,
          THREADS,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(QUEUED),
          Daemons.named("heapstats-web"));

  /** The threads that wait for their client, each with the time of its last progress. */
  private final Map<Thread, Long> waiting = new HashMap<>();

  /**
   * The time by which patience runs out. It stands still while the JVM does, or a long pause would
   * be taken for a stall of every client.
   */
  private long clock;

  private final Thread watchdog = Daemons.create("heapstats-web-watchdog", this::watch, null);

  Workers() {
    pool.allowCoreThreadTimeOut(true);
    watchdog.start();
  }

  @Override
  public void execute(Runnable exchange) {
    pool.execute(
        () -> {
          progress();
          try {
            exchange.run();
          } finally {
            leave();
          }
        });
  }

  /** Starts this thread's time anew. */
  synchronized void progress() {
    waiting.put(Thread.currentThread(), clock);
    notifyAll();
  }

  /** Runs what waits for no client, and so has no time limit here. */
  <T> T unhurried(Supplier<T> work) {
    leave();
    try {
      return work.get();
    } finally {
      progress();
    }
  }

  private synchronized void leave() {
    waiting.remove(Thread.currentThread());
    Thread.interrupted();
  }

  private synchronized void watch() {
    while (!pool.isShutdown()) {
      try {
        long start = System.nanoTime();
        wait(waiting.isEmpty() ? 0 : LOOK_MILLIS);
        clock += Math.min(System.nanoTime() - start, TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS));
        interruptStalled();
      } catch (InterruptedException | OutOfMemoryError closedOrFull) {
        // The loop sees which it was.
      }
    }
  }

  private void interruptStalled() {
    long patience = pool.getQueue().isEmpty() ? PATIENCE : BUSY_PATIENCE;

    waiting.forEach(
        (thread, since) -> {
          if (clock - since > patience) {
            thread.interrupt();
          }
        });
  }

  @Override
  public void close() {
    pool.shutdownNow();
    watchdog.interrupt();
    try {
      pool.awaitTermination(CLOSING_SECONDS, TimeUnit.SECONDS);
      watchdog.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
