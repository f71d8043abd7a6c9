package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.calls.CensusTotals;
import io.heapstats.internal.calls.EngineName;
import io.heapstats.internal.calls.ObjectState;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.trace.Trace;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Watches single objects without holding them. Trackers are independent of each other.
 *
 * <pre>{@code
 * try (ObjectTracker tracker = ObjectTracker.open()) {
 *   tracker.track(order, "order 7");
 *   shop.forget(order);
 *   order = null;
 *   System.out.println(tracker.census().reachable());
 * }
 * }</pre>
 */
public final class ObjectTracker implements AutoCloseable {
  /** The collector visits each tracked object in its pauses. */
  private static final int MAX_OBJECTS = 1_000_000;

  /** Each costs a trace on the Java heap. */
  private static final int MAX_EXPLAINED = 10_000;

  private final long id;

  /** In the order of the native core's objects. */
  private List<String> labels = new ArrayList<>();

  private boolean closed;

  private ObjectTracker() {
    id = Native.openTracker(this);
  }

  /**
   * A tracker with no objects yet.
   *
   * @throws HeapStatsException if the library cannot run here
   */
  public static ObjectTracker open() {
    translating(Core::start);
    return translating(ObjectTracker::new);
  }

  /**
   * Watches {@code object} under {@code label}. Neither needs to be unique.
   *
   * @throws HeapStatsException if the tracker has 1,000,000 objects already
   */
  public synchronized void track(Object object, String label) {
    Objects.requireNonNull(object, "object");
    Objects.requireNonNull(label, "label");
    requireOpen();
    if (labels.size() == MAX_OBJECTS) {
      throw new HeapStatsException(
          "A tracker holds at most 1,000,000 objects. Call forgetFreed(), or track a sample.");
    }
    // A label that is the object itself would keep it alive.
    labels.add(object instanceof String ? new String(label.toCharArray()) : label);
    try {
      Native.track(id, object);
    } catch (Failure failure) {
      labels.remove(labels.size() - 1);
      throw HeapStatsException.of(failure);
    } catch (RuntimeException | Error e) {
      labels.remove(labels.size() - 1);
      throw e;
    }
  }

  /**
   * Finds out which objects are still reachable, in one pause and with no collection.
   *
   * @throws HeapStatsException if the walk passes a limit
   */
  public synchronized Census census() {
    requireOpen();
    byte[] states = new byte[labels.size()];
    byte[] message =
        translating(() -> Native.census(id, Core.start().request(Wish.DEFAULT), states));
    CensusTotals totals = CensusTotals.getRootAsCensusTotals(ByteBuffer.wrap(message));
    return new Census(
        labelsIn(states, ObjectState.REACHABLE),
        labelsIn(states, ObjectState.UNREACHABLE),
        labelsIn(states, ObjectState.FREED),
        totals.untracked(),
        Duration.ofNanos(totals.pauseNanos()),
        Engine.valueOf(EngineName.name(totals.engine())));
  }

  /**
   * Says who holds each object that is still reachable, from one {@link HeapStats#graph()}. Of the
   * objects that share a label, the first reachable one stands for all. With more than 32 labels to
   * explain, the traces have no {@link LeakTrace#otherHolders()}.
   *
   * @return by label, in the order of tracking
   * @throws HeapStatsException if the graph passes a limit, or the tracker has more than 10,000
   *     different labels
   */
  public synchronized Map<String, LeakTrace> explainReachable() {
    requireOpen();
    Map<String, Integer> groups = new LinkedHashMap<>();
    long[] groupOfEach =
        labels.stream()
            .mapToLong(label -> groups.computeIfAbsent(label, it -> groups.size()))
            .toArray();
    if (groups.size() > MAX_EXPLAINED) {
      throw new HeapStatsException(
          "At most 10,000 different labels are explained. Call forgetFreed(), or share labels.");
    }
    try (Graph graph = Graph.ofTracker(id)) {
      Map<Integer, Trace> found = graph.explain(groupOfEach);
      Map<String, LeakTrace> traces = new LinkedHashMap<>();
      groups.forEach(
          (label, group) ->
              Optional.ofNullable(found.get(group))
                  .ifPresent(trace -> traces.put(label, new LeakTrace(trace))));
      return Collections.unmodifiableMap(traces);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /** Stops reporting the objects that the collector has freed by now. */
  public synchronized void forgetFreed() {
    requireOpen();
    byte[] states = new byte[labels.size()];
    // Made first, so that a full heap cannot leave the labels out of step with the objects.
    List<String> kept = new ArrayList<>(labels.size());
    HeapStatsException.translatingAction(() -> Native.forgetFreed(id, states));
    for (int i = 0; i < states.length; i++) {
      if (states[i] != ObjectState.FREED) {
        kept.add(labels.get(i));
      }
    }
    labels = kept;
  }

  /** Frees what the tracker has in the JVM. Closing again does nothing; other calls throw. */
  @Override
  public synchronized void close() {
    closed = true;
    labels.clear();
    HeapStatsException.translatingAction(() -> Native.closeTracker(id));
  }

  private List<String> labelsIn(byte[] states, byte state) {
    List<String> found = new ArrayList<>();
    for (int i = 0; i < states.length; i++) {
      if (states[i] == state) {
        found.add(labels.get(i));
      }
    }
    return found;
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This ObjectTracker is closed.");
    }
  }
}
