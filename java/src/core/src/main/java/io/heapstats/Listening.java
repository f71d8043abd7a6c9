package io.heapstats;

import io.heapstats.internal.events.Listener;

/** The subscription of a listener that has a thread of its own. */
final class Listening implements Subscription {
  private final Listener<?> listener;

  Listening(Listener<?> listener) {
    this.listener = listener;
  }

  @Override
  public long droppedCount() {
    return HeapStatsException.translating(listener::droppedCount);
  }

  @Override
  public void close() {
    HeapStatsException.translatingAction(listener::close);
  }
}
