package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Who held whom at one moment. It is a copy in native memory with no contents of objects, so its
 * questions pause nothing and it keeps nothing alive. Each takes time in proportion to the heap.
 *
 * <pre>{@code
 * try (HeapGraph graph = HeapStats.graph()) {
 *   System.out.println(graph.report());
 * }
 * }</pre>
 *
 * <p>A concrete class stands for its own instances, and an interface or abstract class for those of
 * its subtypes.
 */
public final class HeapGraph implements AutoCloseable {
  private final Graph graph;

  HeapGraph(Graph graph) {
    this.graph = graph;
  }

  /**
   * Where memory piles up, largest first. Each has about a fiftieth of the live heap or more, and
   * no object counts for two. One look cannot tell a leak from a cache, so they blame nobody.
   */
  public List<LeakSuspect> suspects() {
    return Messages.map(translating(graph::suspects).list, LeakSuspect::new);
  }

  /**
   * The {@link #suspects()} in words: whether any stands out, each of them, and what they leave
   * out.
   */
  public String report() {
    return translating(graph::suspects).toString();
  }

  /** The whole heap, divided by what keeps what alive. */
  public RetainedGroup retainedTree() {
    return RetainedGroup.treeOf(translating(graph::groups));
  }

  /** The bytes of all instances of {@code type}, and of all that only they keep alive. */
  public long retainedBytesOf(Class<?> type) {
    return translating(() -> graph.retainedBytes(instancesOf(type)));
  }

  /** The bytes that go with a loader: its classes, their instances, and all that only they hold. */
  public long retainedBytesOf(LoaderInfo loader) {
    return translating(() -> graph.retainedBytes(Subjects.loader(loader.id())));
  }

  /**
   * The best paths to the instances of {@code type}, with like ones merged and counted. It has the
   * 100 that lead to the most bytes, largest first.
   */
  public List<LeakTrace> pathsTo(Class<?> type) {
    return traces(() -> graph.paths(instancesOf(type)));
  }

  /** As {@link #pathsTo(Class)}, for a class from a snapshot of this JVM. */
  public List<LeakTrace> pathsTo(ClassInfo type) {
    return traces(() -> graph.paths(Subjects.instancesOf(type.id())));
  }

  /** Why this loader is alive: a trace for each of its holders, best first. Empty if it is not. */
  public List<LeakTrace> pathsTo(LoaderInfo loader) {
    return traces(() -> graph.holders(Subjects.loader(loader.id())));
  }

  /** The objects in the graph. */
  public long totalInstances() {
    return graph.totalInstances();
  }

  /** Their bytes. */
  public long totalBytes() {
    return graph.totalBytes();
  }

  /** The engine that copied it. */
  public Engine engine() {
    return Engine.valueOf(graph.engine().name());
  }

  /** How long the application stood still for it. */
  public Duration pause() {
    return Duration.ofNanos(graph.pauseNanos());
  }

  /** What the engine that copied it cannot see; empty if it sees all that the collector does. */
  public Optional<String> blindSpots() {
    return graph.blindSpots();
  }

  /** Frees the copy. Closing again does nothing, and later questions throw. */
  @Override
  public void close() {
    graph.close();
  }

  @Override
  public String toString() {
    return Text.format(
        "A graph of %s and %s, on %s, in a pause of %s.%s",
        Text.count(totalInstances(), "object"),
        Text.bytes(totalBytes()),
        engine(),
        Text.millis(pause()),
        blindSpots().map(" "::concat).orElse(""));
  }

  private static List<LeakTrace> traces(Supplier<List<Trace>> question) {
    return Messages.map(translating(question), trace -> new LeakTrace(trace.neutral()));
  }

  private static Subjects instancesOf(Class<?> type) {
    boolean isAbstract = !type.isArray() && Modifier.isAbstract(type.getModifiers());
    return isAbstract ? Subjects.subtypesOf(type) : Subjects.instancesOf(Native.idOf(type));
  }
}
