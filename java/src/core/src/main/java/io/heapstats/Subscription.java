package io.heapstats;

/**
 * A listener with a bounded queue and a daemon thread of its own, so that it can hold up neither
 * the JVM nor another listener. What it throws goes to that thread's uncaught exception handler,
 * and it gets the next event all the same.
 */
public interface Subscription extends AutoCloseable {
  /** How many events were dropped because the listener was too slow. */
  long droppedCount();

  /**
   * Ends the subscription and its thread, and discards what is queued. It does not wait for a call
   * of the listener that is under way. Closing again does nothing.
   */
  @Override
  void close();
}
