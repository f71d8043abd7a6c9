package io.heapstats.internal.events;

import java.util.Collections;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * A bounded queue of events from a thread of the library. When it is full, the oldest event is
 * dropped.
 */
public final class Mailbox<T> implements Listener.Source<T> {
  /** An empty list is the end. */
  private final LinkedBlockingQueue<List<T>> queue;

  private volatile long dropped;

  public Mailbox(int capacity) {
    queue = new LinkedBlockingQueue<>(capacity);
  }

  public void put(T event) {
    offer(Collections.singletonList(event));
  }

  private synchronized void offer(List<T> events) {
    while (!queue.offer(events)) {
      dropped += queue.poll() == null ? 0 : 1;
    }
  }

  @Override
  public @Nullable List<T> next() {
    try {
      List<T> events = queue.take();
      return events.isEmpty() ? null : events;
    } catch (InterruptedException leftByListener) {
      return Collections.emptyList();
    }
  }

  @Override
  public long droppedCount() {
    return dropped;
  }

  @Override
  public void close() {
    offer(Collections.emptyList());
  }
}
