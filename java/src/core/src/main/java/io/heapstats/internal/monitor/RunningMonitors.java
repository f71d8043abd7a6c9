package io.heapstats.internal.monitor;

import io.heapstats.internal.alert.RaisedAlert;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * The monitors of this copy of the jar that have not been closed. The endpoint, the metrics and the
 * MXBean find one here, whether the application, an agent or Spring has started it.
 */
public final class RunningMonitors {
  private static final Deque<Monitor> ALL = new ConcurrentLinkedDeque<>();
  private static final List<Consumer<RaisedAlert>> LISTENERS = new CopyOnWriteArrayList<>();

  private RunningMonitors() {}

  /** The one that started last. */
  public static Optional<Monitor> current() {
    return Optional.ofNullable(ALL.peekLast());
  }

  /** It gets the alerts of all monitors. It runs on their threads, so it must not block. */
  public static void addListener(Consumer<RaisedAlert> listener) {
    LISTENERS.add(listener);
  }

  /** False if it has been removed before. */
  public static boolean removeListener(Consumer<RaisedAlert> listener) {
    return LISTENERS.remove(listener);
  }

  static void announce(RaisedAlert alert) {
    LISTENERS.forEach(listener -> listener.accept(alert));
  }

  static void add(Monitor monitor) {
    ALL.add(monitor);
  }

  static void remove(Monitor monitor) {
    ALL.remove(monitor);
  }
}
