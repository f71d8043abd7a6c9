package io.heapstats;

import io.heapstats.internal.Native;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Pulls unloaded classes from a native queue and gives them to a listener. */
final class UnloadSubscription implements Subscription {
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Consumer<? super ClassInfo> listener;
  private final long queue;
  private volatile boolean closed;
  private long dropped;

  UnloadSubscription(Consumer<? super ClassInfo> listener) {
    this.listener = listener;
    this.queue = Native.openQueue(this, true);
  }

  void start() {
    // A new thread would otherwise hold the loaders of all code on this stack, up to JDK 23.
    PrivilegedAction<Thread> create = () -> new Thread(this::run, "heapstats-unloads");
    Thread thread = AccessController.doPrivileged(create);
    thread.setContextClassLoader(listener.getClass().getClassLoader());
    thread.setDaemon(true);
    thread.start();
  }

  private void run() {
    while (!closed) {
      try {
        Native.awaitUnload(queue);
        deliver(Rows.of(Native.drain(queue)).classes);
      } catch (HeapStatsException heapIsFullOrJvmExits) {
        // The events are still queued.
        LockSupport.parkNanos(RETRY_NANOS);
      }
    }
  }

  private void deliver(List<ClassInfo> classes) {
    for (int i = 0; i < classes.size() && !closed; i++) {
      try {
        listener.accept(classes.get(i));
      } catch (Throwable thrown) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      }
    }
  }

  @Override
  public synchronized long droppedCount() {
    if (!closed) {
      dropped = Native.droppedCount(queue);
    }
    return dropped;
  }

  @Override
  public synchronized void close() {
    try {
      droppedCount();
    } finally {
      closed = true;
      Native.closeQueue(queue);
    }
  }
}
