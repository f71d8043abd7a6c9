package io.heapstats.micrometer;

import io.heapstats.internal.events.Daemons;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs tasks once in a second. The thread of a scheduled executor would not do: it allocates while
 * it waits, so it dies on a full heap, where no other can be started in its place.
 */
final class Refresher {
  private static final long PERIOD_MILLIS = 1000;

  private final List<Runnable> tasks = new CopyOnWriteArrayList<>();
  private final Thread thread = Daemons.create("heapstats-metrics", this::run, null);
  private volatile boolean isClosed;

  /** The first task starts the thread. */
  synchronized void add(Runnable task) {
    tasks.add(task);
    if (tasks.size() == 1) {
      thread.start();
    }
  }

  private void run() {
    while (!isClosed) {
      Daemons.rest(PERIOD_MILLIS);
      for (int i = 0; i < tasks.size() && !isClosed; i++) {
        try {
          tasks.get(i).run();
        } catch (RuntimeException | OutOfMemoryError failure) {
          // Its meters keep their rows until the next turn.
        }
      }
    }
  }

  void close() {
    isClosed = true;
    LockSupport.unpark(thread);
  }
}
