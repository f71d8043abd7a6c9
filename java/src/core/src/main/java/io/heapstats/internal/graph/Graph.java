package io.heapstats.internal.graph;

import io.heapstats.internal.calls.Tally;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.NativeGraph;
import io.heapstats.internal.jni.NativeGraphFile;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.schema.Engine;
import io.heapstats.internal.schema.GraphFacts;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.BlindSpots;
import io.heapstats.internal.trace.Findings;
import io.heapstats.internal.trace.Suspects;
import io.heapstats.internal.trace.Trace;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A copy of who held whom, in native memory. That goes when this object has been collected, so each
 * question is synchronized: the lock keeps the object alive during the native call.
 */
public final class Graph implements AutoCloseable {
  private final GraphFacts facts;
  private final boolean isFromFile;

  /** The position in the tracker of the object that the graph was taken for; -1 if it is gone. */
  private int subject = -1;

  private boolean closed;

  private Graph(long tracker, Wish wish, Depth depth) {
    facts =
        Messages.of(NativeGraph.open(this, tracker, depth.code(), Core.start().request(wish)))
            .graph();
    isFromFile = false;
  }

  /** {@link GraphFiles#read} words its failures. */
  Graph(String path, boolean showsKeys) {
    long[] request = Core.start().request(Wish.DEFAULT);
    facts = Messages.of(NativeGraphFile.read(this, path, showsKeys, request)).graph();
    isFromFile = true;
  }

  /** Copies the heap now, in one pause. */
  public static Graph take(Wish wish) {
    return new Graph(0, wish, Depth.STRUCTURE);
  }

  /** Likewise, with so much of the objects' contents. */
  public static Graph take(Depth depth) {
    return new Graph(0, Wish.DEFAULT, depth);
  }

  /** A graph that knows the objects of that tracker again, for {@link #explain}. */
  public static Graph ofTracker(long tracker) {
    return new Graph(tracker, Wish.DEFAULT, Depth.STRUCTURE);
  }

  /**
   * A graph whose paths go through none of the {@code exclusions}. If there is a {@code subject},
   * they do not go through that either, and its referent is what the graph is about.
   */
  public static Graph of(@Nullable Reference<?> subject, Exclusions exclusions) {
    Core.start();
    long tracker = Native.openTracker(Graph.class);
    try {
      int ignored = 0;
      for (Reference<?> object : exclusions.objects) {
        ignored += Native.trackReferent(tracker, object) ? 1 : 0;
      }
      if (subject != null) {
        Native.track(tracker, subject);
        ignored++;
      }
      boolean hasSubject = subject != null && Native.trackReferent(tracker, subject);
      Graph graph = ofTracker(tracker);
      graph.subject = hasSubject ? ignored : -1;
      graph.ignore(exclusions, ignored);
      return graph;
    } finally {
      Native.closeTracker(tracker);
    }
  }

  /** A graph whose subject is {@code object}. */
  public static Graph about(Object object) {
    Graph graph =
        of(new WeakReference<>(Objects.requireNonNull(object, "object")), Exclusions.NONE);
    NativeGraph.keep(object);
    return graph;
  }

  private void ignore(Exclusions exclusions, int tracked) {
    String[] threads =
        IntStream.range(0, facts.threadsLength())
            .mapToObj(facts::threads)
            .filter(name -> exclusions.threads.stream().anyMatch(it -> it.matcher(name).matches()))
            .toArray(String[]::new);
    NativeGraph.ignore(
        id(), exclusions.fields.toArray(new String[0]), threads, tracked, exclusions.soft);
  }

  public long totalInstances() {
    return facts.totalInstances();
  }

  public long totalBytes() {
    return facts.totalBytes();
  }

  public EngineKind engine() {
    return EngineKind.valueOf(Engine.name(facts.engine()));
  }

  public long pauseNanos() {
    return facts.pauseNanos();
  }

  public long takenAtMillis() {
    return facts.takenAtMillis();
  }

  public Jvm jvm() {
    return facts.jvm();
  }

  public boolean isFromFile() {
    return isFromFile;
  }

  /** Whether its classes and loaders have the ids that this JVM gives them. */
  public boolean isOfThisRun() {
    return Core.isRun(facts.jvm().runId());
  }

  /** What it lacks of its heap. */
  public List<String> warnings() {
    return Messages.list(facts.warningsLength(), i -> Text.printable(facts.warnings(i)));
  }

  /** Whether it knows which arrays are equal, or can find that out with no pause. */
  public boolean canCompareArrays() {
    return facts.canCompareArrays();
  }

  /** Makes a native call with its id. */
  public synchronized <T> T ask(LongFunction<T> question) {
    return question.apply(id());
  }

  /** What the engine that copied it cannot see; empty if it sees all that the collector does. */
  public Optional<String> blindSpots() {
    return BlindSpots.of(engine(), facts.hasPartialRoots());
  }

  /** Where memory piles up. */
  public synchronized Suspects suspects() {
    return findings(NativeGraph.suspects(id())).suspects(totalBytes(), !isFromFile);
  }

  /** A message whose findings are the groups of the dominator tree. */
  public synchronized byte[] groups() {
    return NativeGraph.groups(id());
  }

  /** The bytes of those objects, and of all that only they keep alive. */
  public synchronized long retainedBytes(Subjects subjects) {
    return NativeGraph.retainedBytes(id(), subjects.encode());
  }

  /** The count and the own bytes of those objects, whether their holders are excluded or not. */
  public synchronized Tally tally(Subjects subjects) {
    return Tally.getRootAsTally(ByteBuffer.wrap(NativeGraph.tally(id(), subjects.encode())));
  }

  /** The best paths to many objects, with like ones merged, most bytes first. */
  public synchronized List<Trace> paths(Subjects subjects) {
    return findings(NativeGraph.paths(id(), subjects.encode())).paths();
  }

  /** A trace for each holder of one object, best first. */
  public synchronized List<Trace> holders(Subjects one) {
    return findings(NativeGraph.paths(id(), one.encode())).holders(this::holdersWithout);
  }

  public boolean hasSubject() {
    return subject >= 0;
  }

  /** 0 if it was not reached. */
  public long retainedBytesOfSubject() {
    return retainedBytes(Subjects.tracked(subject));
  }

  public Optional<Trace> holderOfSubject() {
    return hasSubject()
        ? holders(Subjects.tracked(subject)).stream().findFirst()
        : Optional.empty();
  }

  /**
   * By group, the holder of one of its objects. {@code groups} has the group of each tracked
   * object.
   */
  public synchronized Map<Integer, Trace> explain(long[] groups) {
    return findings(NativeGraph.explain(id(), groups)).holderByTarget(this::holdersWithout);
  }

  /**
   * The paths to these classes that grew in the {@code runs} since {@code before}, and not from
   * here to {@code idle}.
   */
  public synchronized List<Trace> grown(Graph before, Graph idle, long[] classes, long runs) {
    return findings(NativeGraph.grown(before.id(), id(), idle.id(), classes, runs)).growth(runs);
  }

  private Findings holdersWithout(long object, long[] cuts) {
    return findings(NativeGraph.holdersWithout(id(), object, cuts));
  }

  Findings findings(byte[] message) {
    // What is out of sight without symbols holds only for a moment, so a path that has been found
    // needs no word of it.
    return new Findings(message, engine() == EngineKind.PORTABLE ? BlindSpots.OF_PORTABLE : "");
  }

  /** What the native core knows it by. */
  public synchronized long id() {
    if (closed) {
      throw new IllegalStateException("This HeapGraph is closed.");
    }
    return facts.id();
  }

  @Override
  public synchronized void close() {
    closed = true;
    NativeGraph.close(facts.id());
  }
}
