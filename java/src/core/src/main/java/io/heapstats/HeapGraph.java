package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.graph.GraphFiles;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.NativeExplorer;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Saving;
import io.heapstats.internal.trace.Trace;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Who held whom at one moment. It is a copy in native memory with no contents of objects, so its
 * questions pause nothing and it keeps nothing alive. Most take time in proportion to the heap. It
 * comes from {@link HeapStats#graph()}, or from a file by {@link #read}.
 *
 * <pre>{@code
 * try (HeapGraph graph = HeapStats.graph()) {
 *   System.out.println(graph.report());
 * }
 * }</pre>
 *
 * <p>A concrete class stands for its own instances, and an interface or abstract class for those of
 * its subtypes. A heap dump does not say which classes are abstract or implement an interface.
 * There a class with no instances stands for its subclasses, and an interface for nothing.
 */
public final class HeapGraph implements AutoCloseable {
  final Explorer explorer;
  private final Graph graph;

  HeapGraph(Graph graph) {
    this.graph = graph;
    explorer = new Explorer(graph);
  }

  /**
   * Reads a graph file, or a heap dump in the hprof format. Either may be gzipped, and the content
   * tells which it is. What does not fit into the budget of native memory is kept in nameless files
   * in {@code heapstats.tmpdir}. A dump that is cut short gives what it has, and {@link
   * #warnings()} says so.
   *
   * @throws IOException if the file is damaged or of another kind; the message says which
   * @throws HeapStatsException if the library cannot run here, or memory and disk are too small
   */
  public static HeapGraph read(Path file) throws IOException {
    return read(file, false);
  }

  /**
   * As {@link #read} for a heap dump, whose traces and objects then show the keys of maps and the
   * strings in fields that are called {@code name}. Those are the application's data, and may be
   * secret. {@link #writeTo} leaves them out.
   *
   * @throws IOException also for a graph file, as that has no contents
   */
  public static HeapGraph readWithKeys(Path file) throws IOException {
    return read(file, true);
  }

  private static HeapGraph read(Path file, boolean showsKeys) throws IOException {
    try {
      return new HeapGraph(GraphFiles.read(file, showsKeys));
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Saves it for {@link #read}. The file has the names of classes, fields, loaders, threads and
   * methods, and no contents of objects. It replaces an old file in one step or not at all.
   */
  public void writeTo(Path file) throws IOException {
    try {
      GraphFiles.write(graph, file);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /** Its objects by class. */
  public HeapSnapshot snapshot() {
    return new HeapSnapshot(
        new SnapshotContent(translating(() -> graph.ask(NativeExplorer::snapshot))));
  }

  /** Its objects by the fields that hold them. */
  public HeapProfile profile() {
    return new HeapProfile(
        new ProfileContent(
            translating(
                () -> graph.ask(id -> NativeExplorer.profile(id, ProfileContent.MOST_PATHS)))));
  }

  /**
   * The objects that no single other one keeps alive, most retained first. They are the top of the
   * dominator tree, and together they retain the whole heap.
   */
  public List<HeapObject> largest() {
    return HeapObject.list(explorer, Listing.LARGEST);
  }

  /**
   * The instances of the classes of that name in any loader, most retained first. The name is as in
   * source code, such as {@code com.shop.Order} or {@code byte[]}, or as {@link Class#getName()}
   * gives it. The list is empty if there is no such class.
   */
  public List<HeapObject> instancesOf(String className) {
    return HeapObject.list(explorer, Listing.of(Subjects.named(className, 0)));
  }

  /** The object with that {@link HeapObject#id()}, if there is one. */
  public Optional<HeapObject> object(long id) {
    return translating(() -> explorer.object(id)).map(it -> new HeapObject(explorer, it));
  }

  /**
   * Memory that could be saved, most bytes first: the 200 largest findings of a kilobyte or more.
   *
   * <p>Duplicates and arrays of zeros can be found only from the contents of arrays. {@link
   * HeapStats#graph()} reads none, to keep its pause short. So on such a graph this method takes a
   * second one that does, and answers for the heap as it is now. See also {@link
   * #findsDuplicates()}.
   */
  public List<Waste> waste() {
    return Messages.map(translating(this::savings), Waste::new);
  }

  private List<Saving> savings() {
    if (graph.canCompareArrays() || !findsDuplicates()) {
      return explorer.waste();
    }
    // A closed graph must throw.
    graph.id();
    try (Graph second = Graph.take(Depth.HASHES)) {
      return new Explorer(second).waste();
    }
  }

  /**
   * Whether {@link #waste()} looks for duplicates and for primitive arrays of zeros. It cannot on
   * {@link Engine#PORTABLE}, or in a file that was saved with no look at any contents.
   */
  public boolean findsDuplicates() {
    return graph.canCompareArrays() || (!graph.isFromFile() && engine() == Engine.DIRECT);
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
    return warnings().stream().map(it -> it + "\n\n").collect(Collectors.joining())
        + translating(graph::suspects);
  }

  /** The whole heap, divided by what keeps what alive. */
  public RetainedGroup retainedTree() {
    return RetainedGroup.treeOf(translating(graph::groups));
  }

  /** The bytes of all instances of {@code type}, and of all that only they keep alive. */
  public long retainedBytesOf(Class<?> type) {
    return translating(() -> graph.retainedBytes(subjectsOf(type)));
  }

  /** As {@link #retainedBytesOf(Class)}, for a name as {@link #instancesOf} takes it. */
  public long retainedBytesOf(String className) {
    return translating(() -> graph.retainedBytes(Subjects.named(className, 0)));
  }

  /** The bytes that go with a loader: its classes, their instances, and all that only they hold. */
  public long retainedBytesOf(LoaderInfo loader) {
    return translating(() -> graph.retainedBytes(subjectsOf(loader)));
  }

  /**
   * The best paths to the instances of {@code type}, with like ones merged and counted. It has the
   * 100 that lead to the most bytes, largest first.
   */
  public List<LeakTrace> pathsTo(Class<?> type) {
    return traces(() -> graph.paths(subjectsOf(type)));
  }

  /** As {@link #pathsTo(Class)}, for a name as {@link #instancesOf} takes it. */
  public List<LeakTrace> pathsTo(String className) {
    return traces(() -> graph.paths(Subjects.named(className, 0)));
  }

  /** As {@link #pathsTo(Class)}, for a class from a snapshot. */
  public List<LeakTrace> pathsTo(ClassInfo type) {
    return traces(
        () ->
            graph.paths(
                graph.isFromFile()
                    ? Subjects.named(type.name(), type.id())
                    : Subjects.instancesOf(type.id())));
  }

  /** Why this loader is alive: a trace for each of its holders, best first. Empty if it is not. */
  public List<LeakTrace> pathsTo(LoaderInfo loader) {
    return traces(() -> graph.holders(subjectsOf(loader)));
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

  /** The JVM whose heap it is. For a heap dump, the layout is the one that has been inferred. */
  public JvmInfo jvm() {
    return JvmInfo.of(graph.jvm());
  }

  /** When it was copied, or when its dump was written. */
  public Instant takenAt() {
    return Instant.ofEpochMilli(graph.takenAtMillis());
  }

  /** What it lacks of its heap, such as the end of a dump that is cut short. */
  public List<String> warnings() {
    return graph.warnings();
  }

  /** How long the application stood still for it; zero for a heap dump, which does not say. */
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
    String source =
        engine() == Engine.HEAP_DUMP
            ? Text.format(
                "from a heap dump of JDK %s, with %s",
                Text.printable(jvm().version()), jvm().layout())
            : Text.format("on %s, in a pause of %s", engine(), Text.millis(pause()));
    StringJoiner text = new StringJoiner(" ");
    text.add(
        Text.format(
            "A graph of %s and %s, %s.",
            Text.count(totalInstances(), "object"), Text.bytes(totalBytes()), source));
    blindSpots().ifPresent(text::add);
    warnings().forEach(text::add);
    return text.toString();
  }

  private static List<LeakTrace> traces(Supplier<List<Trace>> question) {
    return Messages.map(translating(question), trace -> new LeakTrace(trace.neutral()));
  }

  /** The id of another JVM's loader would pick one of this graph's at random. */
  private Subjects subjectsOf(LoaderInfo loader) {
    if (!graph.isOfThisRun()
        && snapshot().loaders().stream().noneMatch(it -> it.info().equals(loader))) {
      throw new IllegalArgumentException(
          loader + " is no loader of this graph. Take one from its snapshot().");
    }
    return Subjects.loader(loader.id());
  }

  private Subjects subjectsOf(Class<?> type) {
    if (engine() == Engine.HEAP_DUMP && type.isInterface()) {
      throw new HeapStatsException(
          "A heap dump does not say which classes implement an interface. Ask about a class.");
    } else if (!graph.isOfThisRun()) {
      return Subjects.named(type.getName(), 0);
    }
    boolean isAbstract = !type.isArray() && Modifier.isAbstract(type.getModifiers());
    return isAbstract ? Subjects.subtypesOf(type) : Subjects.instancesOf(Native.idOf(type));
  }
}
