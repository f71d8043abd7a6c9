package io.heapstats.internal.events;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Pulls events from a native queue and gives them to a consumer, on a thread of its own. */
public final class Listener<T> {
  private static final long RETRY_MILLIS = 1000;

  /** A native queue. */
  public interface Source<T> {
    /** Waits for events. Null if there will be no more. */
    @Nullable List<T> next();

    long droppedCount();

    /** Also ends a wait. */
    void close();
  }

  private final Source<T> source;
  private final Consumer<? super T> consumer;
  private volatile boolean closed;
  private long dropped;

  private Listener(Source<T> source, Consumer<? super T> consumer) {
    this.source = source;
    this.consumer = consumer;
  }

  /**
   * The application's {@code consumer} gets each event as {@code publish} turns it into a result.
   */
  public static <T, R> Listener<T> start(
      String name, Source<T> source, Function<T, R> publish, Consumer<? super R> consumer) {
    Listener<T> listener = new Listener<>(source, event -> consumer.accept(publish.apply(event)));
    rest(0);
    try {
      Daemons.create(name, listener::run, consumer.getClass().getClassLoader()).start();
    } catch (RuntimeException | Error noThread) {
      source.close();
      throw noThread;
    }
    return listener;
  }

  private void run() {
    boolean more = true;
    while (more && !closed) {
      try {
        more = deliver(source.next());
      } catch (Throwable heapIsFullOrJvmExits) {
        rest(RETRY_MILLIS);
      }
    }
  }

  /**
   * Its first call links it, which takes room on the heap. If that were left to the time when the
   * heap is full, the thread would die of a second error while it handles the first.
   */
  private static void rest(long millis) {
    Daemons.rest(millis);
  }

  private boolean deliver(@Nullable List<T> events) {
    for (int i = 0; events != null && i < events.size() && !closed; i++) {
      try {
        consumer.accept(events.get(i));
      } catch (Throwable thrown) {
        Thread thread = Thread.currentThread();
        thread.getUncaughtExceptionHandler().uncaughtException(thread, thrown);
      }
    }
    return events != null;
  }

  public synchronized long droppedCount() {
    if (!closed) {
      dropped = source.droppedCount();
    }
    return dropped;
  }

  public synchronized void close() {
    try {
      droppedCount();
    } finally {
      closed = true;
      source.close();
    }
  }
}
