package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.events.CollectionSource;
import io.heapstats.internal.events.Listener;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.graph.GraphFiles;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.NativeProfile;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Counts what is on this JVM's heap. The native library is loaded at the first call.
 *
 * <pre>{@code
 * HeapSnapshot before = HeapStats.snapshot();
 * shop.checkOut();
 * System.out.println(HeapStats.snapshot().since(before));
 * }</pre>
 */
public final class HeapStats {
  private HeapStats() {}

  /**
   * Counts the live objects by class, on the best engine that this JVM allows.
   *
   * @throws HeapStatsException if the library cannot run here, or the walk passes a limit
   */
  public static HeapSnapshot snapshot() {
    return snapshot(SnapshotOptions.live());
  }

  /**
   * Counts what {@code options} ask for. Snapshots are taken one at a time.
   *
   * @throws HeapStatsException if the library or the chosen engine cannot run here, or the walk
   *     passes a limit
   */
  public static HeapSnapshot snapshot(SnapshotOptions options) {
    try {
      // One step at a time, as the snapshot would count a wish or a result that waits on the stack.
      long[] request = Core.start().request(options.wish());
      byte[] message = Native.snapshot(request);
      return new HeapSnapshot(new SnapshotContent(message));
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Calls {@code listener} with a snapshot from each cycle that marks the whole heap, from the next
   * one on. It asks for no cycle. A young collection gives no snapshot, nor does a cycle that the
   * collector gives up.
   *
   * <p>The queue holds the latest 16 snapshots. When less than 5 % of the heap is free a cycle is
   * passed over, as counting would put off the freeing of memory. {@link
   * Subscription#droppedCount()} counts both.
   *
   * @throws HeapStatsException if {@link Feature#GC_HOOK_ENGINE} is off
   */
  public static Subscription onCollection(Consumer<? super HeapSnapshot> listener) {
    return onCollection(SnapshotOptions.marked(), listener);
  }

  /**
   * As {@link #onCollection(Consumer)}, with references if {@code options} ask for them.
   *
   * @throws IllegalArgumentException unless {@code options} come from {@link
   *     SnapshotOptions#marked()}
   */
  public static Subscription onCollection(
      SnapshotOptions options, Consumer<? super HeapSnapshot> listener) {
    Objects.requireNonNull(listener, "listener");
    if (options.scope != Scope.MARKED
        || (options.engine != null && options.engine != Engine.GC_HOOK)) {
      throw new IllegalArgumentException(
          "A collection gives MARKED on GC_HOOK, not "
              + options
              + ". Use SnapshotOptions.marked().");
    }
    CollectionSource source = translating(() -> new CollectionSource(options.references));
    return new Listening(
        Listener.start("heapstats-collections", source, HeapSnapshot::new, listener));
  }

  /** The newest snapshot of any scope that was taken in this JVM. It pauses and loads nothing. */
  public static Optional<HeapSnapshot> latest() {
    try {
      return Optional.ofNullable(Core.isStarted() ? Native.latest() : null)
          .map(SnapshotContent::new)
          .map(HeapSnapshot::new);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Finds out who holds the heap, in one pause that is about as long as that of a {@link
   * #snapshot()}. It needs no memory for each object, except on {@link Engine#PORTABLE}, which
   * takes a {@link #graph()} for it.
   *
   * @throws HeapStatsException if the library cannot run here, or the walk passes a limit
   */
  public static HeapProfile profile() {
    return profile(SnapshotOptions.live());
  }

  /**
   * As {@link #profile()}, on the engine that {@code options} ask for.
   *
   * <p>With {@link SnapshotOptions#marked()} it runs beside the application, during a concurrent
   * cycle, and none of its pauses grows with the heap. The heap changes meanwhile, so a part of it
   * may be {@link HeapProfile#unplacedBytes() unplaced}.
   *
   * @throws IllegalArgumentException for {@link SnapshotOptions#all()}, as garbage has no holder
   * @throws HeapStatsException also for {@link SnapshotOptions#marked()} if {@link
   *     Feature#CONCURRENT_PROFILE} is off, or if the application needs the collector before the
   *     profile is done
   */
  public static HeapProfile profile(SnapshotOptions options) {
    if (options.scope == Scope.ALL) {
      throw new IllegalArgumentException(
          "A profile has only live objects, as garbage has no holder. Use SnapshotOptions.live().");
    }
    try {
      // One step at a time, as for a snapshot.
      long[] request = Core.start().request(options.wish());
      byte[] message = NativeProfile.take(request, ProfileContent.MOST_PATHS);
      return new HeapProfile(new ProfileContent(message));
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Copies the graph of all reachable objects into native memory, in one pause. Close it soon.
   *
   * @throws HeapStatsException if the library cannot run here, or the graph passes a limit; the
   *     message then has the memory that it needs
   */
  public static HeapGraph graph() {
    try {
      Graph graph = Graph.take(Wish.DEFAULT);
      return new HeapGraph(graph);
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * As {@link #graph()}, but its traces and objects show the keys of maps and the strings in fields
   * that are called {@code name}. Those are the application's data, and may be secret. It copies
   * the beginning of every string, so it takes more memory and a longer pause.
   *
   * @throws HeapStatsException also on {@link Engine#PORTABLE}, which cannot read them
   */
  public static HeapGraph graphWithKeys() {
    return new HeapGraph(translating(() -> Graph.take(Depth.KEYS)));
  }

  /**
   * Writes the graph of all reachable objects to a file while it traces them, for {@link
   * HeapGraph#read}. It needs no memory for each object, except on {@link Engine#PORTABLE}. The
   * file has no contents of objects, and replaces an old file in one step or not at all.
   *
   * @return how long the application stood still
   * @throws IOException if the file cannot be written
   * @throws HeapStatsException if the library cannot run here, or the walk passes a limit
   */
  public static Duration saveGraph(Path file) throws IOException {
    try {
      return Duration.ofNanos(GraphFiles.save(file));
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * The bytes of {@code object} and of all that only it keeps alive. It takes a {@link #graph()},
   * and throws likewise.
   */
  public static long retainedBytes(Object object) {
    try (Graph graph = Graph.about(object)) {
      return graph.retainedBytesOfSubject();
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Registers a {@link HeapStatsMXBean} until the result is closed. An application that is
   * undeployed must close it. It loads and starts nothing.
   */
  public static Subscription registerMXBean() {
    return StatsBean.register();
  }

  /** What works on this JVM, and why the rest does not. It never throws. */
  public static Capabilities capabilities() {
    return new Capabilities();
  }
}
