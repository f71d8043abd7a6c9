package io.heapstats.internal.live;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import io.heapstats.internal.monitor.History;
import io.heapstats.internal.monitor.PauseBudget;
import io.heapstats.internal.monitor.Sight;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A monitor of this copy of the jar that has not been closed, with its insides. */
public final class Running {
  private static final Deque<Running> ALL = new ConcurrentLinkedDeque<>();

  /** They run on a monitor's thread, so they must not block. */
  static final List<Consumer<Alert>> LISTENERS = new CopyOnWriteArrayList<>();

  public final HeapMonitor monitor;
  public final History history;
  public final Sight sight;

  /** Whether the episode of a growth alert lasts. */
  public final BooleanSupplier isLeaking;

  /** What only soft references held at a recent look, if that was much. */
  final LongSupplier softBytes;

  final PauseBudget budget;

  public Running(
      HeapMonitor monitor,
      PauseBudget budget,
      History history,
      Sight sight,
      BooleanSupplier isLeaking,
      LongSupplier softBytes) {
    this.monitor = monitor;
    this.budget = budget;
    this.history = history;
    this.sight = sight;
    this.isLeaking = isLeaking;
    this.softBytes = softBytes;
  }

  /** The one that started last. */
  public static Optional<Running> current() {
    return Optional.ofNullable(ALL.peekLast());
  }

  public static void announce(Alert alert) {
    LISTENERS.forEach(listener -> listener.accept(alert));
  }

  public void enlist() {
    ALL.add(this);
  }

  public void retire() {
    ALL.remove(this);
  }
}
