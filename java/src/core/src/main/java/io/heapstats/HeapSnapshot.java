package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The instances and bytes of each class at one moment. It holds names and numbers, and no object or
 * class of the application.
 *
 * <p>In the JVM that took it, a {@code Class} stands for exactly that class of that loader. In
 * another JVM it stands for all classes of that name, without the generated parts of the name.
 */
public final class HeapSnapshot {
  static final int SHOWN_ROWS = 20;

  final SnapshotContent content;

  HeapSnapshot(SnapshotContent content) {
    this.content = content;
  }

  /**
   * Reads what {@link #writeTo} wrote. It loads no native code, so it works on any platform.
   *
   * @throws IOException if the file is not a whole snapshot; the message says what is wrong
   */
  public static HeapSnapshot read(Path file) throws IOException {
    return new HeapSnapshot(new SnapshotContent(SnapshotFile.read(file)));
  }

  /** Writes this snapshot to {@code file}, which is replaced in one step or not at all. */
  public void writeTo(Path file) throws IOException {
    SnapshotFile.write(file, content.message);
  }

  /** The snapshot as a read-only flatbuffer of {@code heapstats.fbs}. */
  public ByteBuffer toByteBuffer() {
    return ByteBuffer.wrap(content.message).asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * The instances of exactly this class.
   *
   * @throws IllegalArgumentException for an interface or abstract class, which never has any: see
   *     {@link #instancesOfSubtypes}
   */
  public long instancesOf(Class<?> type) {
    return sum(matcher(concrete(type)), row -> row.instances);
  }

  /**
   * The instances of the classes of this name, over all loaders. An array may be named as {@code
   * [B} or as {@code byte[]}.
   */
  public long instancesOf(String className) {
    return sum(SnapshotContent.named(className), row -> row.instances);
  }

  /** The bytes of what {@link #instancesOf(Class)} counts, and it throws likewise. */
  public long bytesOf(Class<?> type) {
    return sum(matcher(concrete(type)), row -> row.bytes);
  }

  /** The bytes of what {@link #instancesOf(String)} counts. */
  public long bytesOf(String className) {
    return sum(SnapshotContent.named(className), row -> row.bytes);
  }

  /**
   * The objects that are {@code instanceof} this class, interface or array type. The JVM tells a
   * class's supertypes only once it is linked, so until then an array of it counts as no other
   * array type than {@code Object[]}.
   */
  public long instancesOfSubtypes(Class<?> type) {
    return translating(() -> content.instancesOfSubtypes(type));
  }

  /** All objects counted. */
  public long totalInstances() {
    return content.totalInstances();
  }

  /** Their bytes. */
  public long totalBytes() {
    return content.totalBytes();
  }

  /** Each class that has instances, most bytes first. */
  public List<ClassStats> classes() {
    return Messages.view(content.classes(), ClassStats::new);
  }

  /** Most bytes first; empty without {@link SnapshotOptions#withReferences()}. */
  public List<ReferenceStats> references() {
    return Messages.view(content.references(), ReferenceStats::new);
  }

  /** Each loader that has defined a class and has not been collected, most bytes first. */
  public List<LoaderStats> loaders() {
    return Messages.view(content.loaders(), LoaderStats::new);
  }

  /** What was counted. */
  public Scope scope() {
    return Scope.valueOf(content.scope().name());
  }

  /** The engine that counted it. */
  public Engine engine() {
    return Engine.valueOf(content.engine().name());
  }

  /** When. */
  public Instant takenAt() {
    return Instant.ofEpochMilli(content.takenAtMillis());
  }

  /** Where. */
  public JvmInfo jvm() {
    return JvmInfo.of(content.root.jvm());
  }

  /**
   * How long this library stopped the application for it. For {@link Engine#PORTABLE} that is the
   * sum of its collection and its walks, and all of a concurrent collection counts. For {@link
   * Engine#GC_HOOK} it is zero in a concurrent cycle, whose pauses are the collector's own; in a
   * full collection it is the time added, or all of it if it was asked for.
   */
  public Duration pause() {
    return Duration.ofNanos(content.pauseNanos());
  }

  /** The cycle that it was read from; empty unless the engine is {@link Engine#GC_HOOK}. */
  public Optional<CollectionInfo> collection() {
    return Optional.ofNullable(content.root.collection())
        .map(row -> new CollectionInfo(row.id(), row.collector(), row.cause()));
  }

  /** What changed from {@code earlier} to this snapshot. */
  public SnapshotDiff since(HeapSnapshot earlier) {
    return new SnapshotDiff(earlier, this);
  }

  private long sum(Predicate<HeapClass> wanted, ToLongFunction<ClassCount> measure) {
    return content.classes().stream().filter(row -> wanted.test(row.type)).mapToLong(measure).sum();
  }

  Predicate<HeapClass> matcher(Class<?> type) {
    return translating(() -> content.matcher(type));
  }

  /** An assertion on a type that can have no instances would pass by accident. */
  static Class<?> concrete(Class<?> type) {
    if (!type.isArray() && Modifier.isAbstract(type.getModifiers())) {
      throw new IllegalArgumentException(
          Text.printable(type.toString())
              + " has no instances of its own. Use instancesOfSubtypes to count its subtypes'.");
    }
    return type;
  }

  /** Equal snapshots are the same snapshot, perhaps read back from a file. */
  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof HeapSnapshot)) {
      return false;
    }
    HeapSnapshot that = (HeapSnapshot) other;
    // A recording gives the same content back in other bytes.
    return Arrays.equals(content.message, that.content.message)
        || (facts().equals(that.facts())
            && new HashSet<>(classes()).equals(new HashSet<>(that.classes()))
            && new HashSet<>(loaders()).equals(new HashSet<>(that.loaders()))
            && references().equals(that.references()));
  }

  private List<Object> facts() {
    return Arrays.asList(jvm(), takenAt(), scope(), engine(), pause(), collection(), totalBytes());
  }

  @Override
  public int hashCode() {
    return facts().hashCode();
  }

  /** A table of the classes with the most bytes. */
  @Override
  public String toString() {
    TextTable table = new TextTable(2, "instances", "bytes", "class", "loader");
    classes().stream()
        .limit(SHOWN_ROWS)
        .forEach(
            row ->
                table.row(
                    Text.format("%,d", row.instances()),
                    Text.format("%,d", row.bytes()),
                    row.info().displayName(),
                    row.info().loader().toString()));
    return Text.format(
        "%s: %,d instances, %,d bytes, %,d classes (%s, paused %s)\n%s%s",
        scope(),
        totalInstances(),
        totalBytes(),
        classes().size(),
        engine(),
        Text.millis(pause()),
        table,
        Text.more(classes().size() - SHOWN_ROWS));
  }
}
