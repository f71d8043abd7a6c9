package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.events.Listener;
import io.heapstats.internal.events.UnloadSource;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.snapshot.Rows;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Which classes came and went, and whose they were. It keeps no class or loader alive and
 * initializes no class.
 *
 * <p>The JVM announces no array class, so one is known only once a snapshot has counted an instance
 * of it or {@link #loaded()} has listed it. One that comes and goes in between cannot be seen.
 *
 * <p>Each copy of the jar in a JVM has a queue of its own. Every method but {@link #stop()} implies
 * {@link #start()}, and throws {@link HeapStatsException} if the library cannot run here.
 */
public final class ClassTracker {
  private static final int MAX_LABEL_LENGTH = 1000;

  /** The native queue lives as long as this object, and so no longer than this copy of the jar. */
  private static @Nullable Object owner;

  private static long queue;

  private ClassTracker() {}

  /** Begins to queue unloads. Earlier ones are not reported. Starting again does nothing. */
  public static void start() {
    queue();
  }

  private static synchronized long queue() {
    if (owner == null) {
      Object fresh = new Object();
      translating(Core::start);
      queue = translating(() -> Native.openQueue(fresh, false));
      owner = fresh;
    }
    return queue;
  }

  /**
   * Ends this copy of the jar's queue, and discards its content and its counts. Subscriptions and
   * other copies of the jar go on.
   */
  public static synchronized void stop() {
    if (owner != null) {
      HeapStatsException.translatingAction(() -> Native.closeQueue(queue));
      owner = null;
    }
  }

  /**
   * The classes unloaded since the previous call, each once. The list is complete as soon as the
   * collection that unloaded them has ended.
   *
   * <p>The queue holds the latest 131,072 classes: see {@link #droppedCount()}.
   */
  public static List<ClassInfo> unloaded() {
    return classesIn(ask(() -> Native.drain(queue())));
  }

  /** How many classes were unloaded since the start, whether drained, queued or dropped. */
  public static long unloadedCount() {
    return ask(() -> Native.unloadedCount(queue()));
  }

  /** How many of those {@link #unloaded()} will never return, as the queue was full. */
  public static long droppedCount() {
    return ask(() -> Native.droppedCount(queue()));
  }

  /**
   * Calls {@code listener} for each class that is unloaded from now on. It takes nothing away from
   * {@link #unloaded()}.
   */
  public static Subscription onUnload(Consumer<? super ClassInfo> listener) {
    Objects.requireNonNull(listener, "listener");
    return new Listening(
        Listener.start("heapstats-unloads", ask(UnloadSource::new), ClassInfo::new, listener));
  }

  /**
   * Every loaded class, linked or not, with array classes.
   *
   * <p>It has to ask the JVM for all classes if there are new array classes, and on JDK 8 always. A
   * concurrent cycle that is under way then unloads nothing.
   */
  public static List<ClassInfo> loaded() {
    return classesIn(ask(Native::loaded));
  }

  /**
   * Every loader that has defined a class and has not been collected, with its parents, oldest
   * first. For the instances and bytes of their classes, see {@link HeapSnapshot#loaders()}.
   */
  public static List<LoaderStats> loaders() {
    return Messages.map(Rows.of(ask(Native::loaders)).loaderCounts(), LoaderStats::new);
  }

  /** The identity of {@code loader} in all results. Null is the bootstrap loader. */
  public static LoaderInfo loaderOf(@Nullable ClassLoader loader) {
    return new LoaderInfo(Rows.of(ask(() -> Native.loader(loader, null))).loaders.get(0));
  }

  /**
   * Shows {@code loader} under this name from now on, also after it was collected.
   *
   * @throws IllegalArgumentException if the label has more than 1,000 characters
   */
  public static void label(ClassLoader loader, String label) {
    Objects.requireNonNull(loader, "loader");
    if (label.length() > MAX_LABEL_LENGTH) {
      throw new IllegalArgumentException(
          "A label may have 1,000 characters, and this one has " + label.length() + ".");
    }
    ask(() -> Native.loader(loader, label));
  }

  /**
   * The loaded, concrete, initialized subtypes of a class or interface, at any depth, without
   * {@code base} itself.
   */
  public static <T> List<Class<? extends T>> subclassesOf(Class<T> base) {
    Objects.requireNonNull(base, "base");
    return ask(() -> listOf(Native.subclassesOfId(Native.idOf(base)), base));
  }

  /**
   * As {@link #subclassesOf(Class)}, for the classes of this name in all loaders. It is empty if
   * none is loaded.
   */
  public static List<Class<?>> subclassesOf(String baseName) {
    Objects.requireNonNull(baseName, "baseName");
    return ask(() -> listOf(Native.subclassesOfName(baseName), Object.class));
  }

  /**
   * How many concrete subtypes of the classes of this name were unloaded since the start. The JVM
   * does not say whether an unloaded class had been initialized, so all that were linked count.
   */
  public static long unloadedSubclassCount(String baseName) {
    Objects.requireNonNull(baseName, "baseName");
    return ask(() -> Native.unloadedSubclassCount(queue(), baseName));
  }

  /** Starts if need be, and calls the native core. */
  private static <T> T ask(Supplier<T> question) {
    start();
    return translating(question);
  }

  private static List<ClassInfo> classesIn(byte[] message) {
    return Messages.map(Rows.of(message).classes, ClassInfo::new);
  }

  private static <T> List<Class<? extends T>> listOf(@Nullable Class<?>[] found, Class<T> base) {
    List<Class<? extends T>> classes = new ArrayList<>();
    for (Class<?> type : found) {
      if (type != null) {
        classes.add(type.asSubclass(base));
      }
    }
    return Collections.unmodifiableList(classes);
  }
}
