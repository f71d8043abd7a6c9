package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import io.heapstats.internal.NativeGraph;
import io.heapstats.internal.Text;
import io.heapstats.internal.schema.GraphFacts;
import io.heapstats.internal.schema.Message;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who held whom at one moment. It is a copy in native memory with no contents of objects, so its
 * questions pause nothing and it keeps nothing alive. Each takes time in proportion to the heap.
 *
 * <pre>{@code
 * try (HeapGraph graph = HeapStats.graph()) {
 *   graph.suspects().forEach(System.out::println);
 * }
 * }</pre>
 *
 * <p>A concrete class stands for its own instances, and an interface or abstract class for those of
 * its subtypes.
 */
public final class HeapGraph implements AutoCloseable {
  private static final String BLIND_SPOTS =
      "The PORTABLE engine cannot see all that the JVM holds for itself, such as what some lambdas"
          + " and method handles are bound to.";

  private final GraphFacts facts;

  /** The position in the tracker of the object that the graph was taken for; -1 if it is gone. */
  private int subject = -1;

  private boolean closed;

  HeapGraph(long tracker) {
    this(tracker, Core.start().graphRequest());
  }

  HeapGraph(long tracker, long[] request) {
    byte[] message = NativeGraph.open(this, tracker, request);
    facts = Message.getRootAsMessage(ByteBuffer.wrap(message)).graph();
  }

  /** A graph without the holders that {@code options} ignore, nor {@code subject} itself. */
  static HeapGraph of(@Nullable Reference<?> subject, LeakOptions options) {
    Core.start();
    long tracker = Native.openTracker(HeapGraph.class);
    try {
      int ignored = 0;
      for (Reference<?> object : options.objects) {
        ignored += Native.trackReferent(tracker, object) ? 1 : 0;
      }
      if (subject != null) {
        Native.track(tracker, subject);
        ignored++;
      }
      boolean hasSubject = subject != null && Native.trackReferent(tracker, subject);
      HeapGraph graph = new HeapGraph(tracker);
      graph.subject = hasSubject ? ignored : -1;
      graph.ignore(options, ignored);
      return graph;
    } finally {
      Native.closeTracker(tracker);
    }
  }

  /** Asks a graph whose subject is {@code object}. */
  static <T> T about(Object object, Function<HeapGraph, T> question) {
    Reference<?> subject = new WeakReference<>(Objects.requireNonNull(object, "object"));
    try (HeapGraph graph = of(subject, LeakOptions.defaults())) {
      NativeGraph.keep(object);
      return question.apply(graph);
    }
  }

  private void ignore(LeakOptions options, int tracked) {
    String[] threads =
        IntStream.range(0, facts.threadsLength())
            .mapToObj(facts::threads)
            .filter(name -> options.threads.stream().anyMatch(it -> it.matcher(name).matches()))
            .toArray(String[]::new);
    NativeGraph.ignore(id(), options.fields.toArray(new String[0]), threads, tracked, options.soft);
  }

  /**
   * Where memory piles up, largest first: each holds at least a fiftieth of the heap, spread over
   * smaller objects. The objects that merely lead to such a place are on its trace.
   */
  public synchronized List<LeakSuspect> suspects() {
    return findings(NativeGraph.suspects(id())).suspects(totalBytes());
  }

  /** The whole heap, divided by what keeps what alive. */
  public synchronized RetainedGroup retainedTree() {
    return RetainedGroup.treeOf(NativeGraph.groups(id()));
  }

  /** The bytes of all instances of {@code type}, and of all that only they keep alive. */
  public synchronized long retainedBytesOf(Class<?> type) {
    return NativeGraph.retainedBytes(id(), kindOf(type), Native.idOf(type));
  }

  /** The bytes that go with a loader: its classes, their instances, and all that only they hold. */
  public synchronized long retainedBytesOf(LoaderInfo loader) {
    return NativeGraph.retainedBytes(id(), NativeGraph.LOADER, loader.id());
  }

  /**
   * The best paths to the instances of {@code type}, with like ones merged and counted. It has the
   * 100 that lead to the most bytes, largest first.
   */
  public List<LeakTrace> pathsTo(Class<?> type) {
    return paths(kindOf(type), type);
  }

  /** As {@link #pathsTo(Class)}, for a class from a snapshot of this JVM. */
  public synchronized List<LeakTrace> pathsTo(ClassInfo type) {
    return findings(NativeGraph.paths(id(), NativeGraph.INSTANCES, type.id())).paths();
  }

  /** Why this loader is alive: a trace for each of its holders, best first. Empty if it is not. */
  public synchronized List<LeakTrace> pathsTo(LoaderInfo loader) {
    return findings(NativeGraph.paths(id(), NativeGraph.LOADER, loader.id())).holders();
  }

  /** The objects in the graph. */
  public long totalInstances() {
    return facts.totalInstances();
  }

  /** Their bytes. */
  public long totalBytes() {
    return facts.totalBytes();
  }

  /** The engine that copied it. */
  public Engine engine() {
    return facts.engine() == io.heapstats.internal.schema.Engine.DIRECT
        ? Engine.DIRECT
        : Engine.PORTABLE;
  }

  /** How long the application stood still for it. */
  public Duration pause() {
    return Duration.ofNanos(facts.pauseNanos());
  }

  /** What the engine that copied it cannot see; empty if it sees all that the collector does. */
  public Optional<String> blindSpots() {
    return engine() == Engine.PORTABLE ? Optional.of(BLIND_SPOTS) : Optional.empty();
  }

  /** Frees the copy. Closing again does nothing, and later questions throw. */
  @Override
  public synchronized void close() {
    closed = true;
    NativeGraph.close(facts.id());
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

  synchronized List<LeakTrace> paths(int kind, Class<?> type) {
    return findings(NativeGraph.paths(id(), kind, Native.idOf(type))).paths();
  }

  /**
   * The instances of {@code type} and of its subtypes, whether their holders are ignored or not.
   */
  synchronized long instancesOfSubtypes(Class<?> type) {
    return NativeGraph.tally(id(), Native.idOf(type), true)[0];
  }

  /** The own bytes of the instances of the class with that id. */
  synchronized long bytesOf(long type) {
    return NativeGraph.tally(id(), type, false)[1];
  }

  boolean hasSubject() {
    return subject >= 0;
  }

  /** 0 if it was not reached. */
  synchronized long retainedBytesOfSubject() {
    return NativeGraph.retainedBytes(id(), NativeGraph.TRACKED, subject);
  }

  synchronized Optional<LeakTrace> holderOfSubject() {
    List<LeakTrace> holders =
        hasSubject()
            ? findings(NativeGraph.paths(id(), NativeGraph.TRACKED, subject)).holders()
            : Collections.emptyList();
    return holders.stream().findFirst();
  }

  synchronized Map<Integer, LeakTrace> explain(long[] groups) {
    return findings(NativeGraph.explain(id(), groups)).holderByTarget();
  }

  synchronized List<LeakTrace> grown(HeapGraph before, HeapGraph idle, long[] classes, long runs) {
    return findings(NativeGraph.grown(before.id(), id(), idle.id(), classes, runs)).growth(runs);
  }

  private Findings findings(byte[] message) {
    return new Findings(message, blindSpots().orElse(""));
  }

  private static int kindOf(Class<?> type) {
    boolean isAbstract = !type.isArray() && Modifier.isAbstract(type.getModifiers());
    return isAbstract ? NativeGraph.SUBTYPES : NativeGraph.INSTANCES;
  }

  synchronized long id() {
    if (closed) {
      throw new IllegalStateException("This HeapGraph is closed.");
    }
    return facts.id();
  }
}
