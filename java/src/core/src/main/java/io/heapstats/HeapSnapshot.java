package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Core;
import io.heapstats.internal.Decoding;
import io.heapstats.internal.Native;
import io.heapstats.internal.Text;
import io.heapstats.internal.TextTable;
import io.heapstats.internal.recording.SnapshotFile;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.ReferenceRow;
import io.heapstats.internal.schema.Snapshot;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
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

  static {
    Decoding.provide(HeapSnapshot::new, message -> Rows.of(message).classes);
  }

  final byte[] message;
  private final Snapshot root;

  /** Decoded at first use, so that keeping a snapshot adds little to the next one. */
  private volatile @Nullable Rows rows;

  HeapSnapshot(byte[] message) {
    this.message = message;
    Message whole = Message.getRootAsMessage(ByteBuffer.wrap(message));
    Snapshot snapshot = whole.snapshot();
    // The library reads a digest's few classes through this type too. No user ever gets one.
    this.root = snapshot != null ? snapshot : whole.digest().head();
  }

  /**
   * Reads what {@link #writeTo} wrote. It loads no native code, so it works on any platform.
   *
   * @throws IOException if the file is not a whole snapshot; the message says what is wrong
   */
  public static HeapSnapshot read(Path file) throws IOException {
    return new HeapSnapshot(SnapshotFile.read(file));
  }

  /** Writes this snapshot to {@code file}, which is replaced in one step or not at all. */
  public void writeTo(Path file) throws IOException {
    SnapshotFile.write(file, message);
  }

  /** The snapshot as a read-only flatbuffer of {@code heapstats.fbs}. */
  public ByteBuffer toByteBuffer() {
    return ByteBuffer.wrap(message).asReadOnlyBuffer().order(ByteOrder.LITTLE_ENDIAN);
  }

  /**
   * The instances of exactly this class.
   *
   * @throws IllegalArgumentException for an interface or abstract class, which never has any: see
   *     {@link #instancesOfSubtypes}
   */
  public long instancesOf(Class<?> type) {
    return sum(matcher(concrete(type)), ClassStats::instances);
  }

  /**
   * The instances of the classes of this name, over all loaders. An array may be named as {@code
   * [B} or as {@code byte[]}.
   */
  public long instancesOf(String className) {
    return sum(named(className), ClassStats::instances);
  }

  /** The bytes of what {@link #instancesOf(Class)} counts, and it throws likewise. */
  public long bytesOf(Class<?> type) {
    return sum(matcher(concrete(type)), ClassStats::bytes);
  }

  /** The bytes of what {@link #instancesOf(String)} counts. */
  public long bytesOf(String className) {
    return sum(named(className), ClassStats::bytes);
  }

  /**
   * The objects that are {@code instanceof} this class, interface or array type. The JVM tells a
   * class's supertypes only once it is linked, so until then an array of it counts as no other
   * array type than {@code Object[]}.
   */
  public long instancesOfSubtypes(Class<?> type) {
    return Subtypes.instances(rows(), type, this::matcher);
  }

  /** All objects counted. */
  public long totalInstances() {
    return root.totalInstances();
  }

  /** Their bytes. */
  public long totalBytes() {
    return root.totalBytes();
  }

  /** Each class that has instances, most bytes first. */
  public List<ClassStats> classes() {
    return Collections.unmodifiableList(rows().counted);
  }

  /** Most bytes first; empty without {@link SnapshotOptions#withReferences()}. */
  public List<ReferenceStats> references() {
    List<ClassInfo> classes = rows().classes;
    List<ReferenceStats> references = new ArrayList<>();
    ReferenceRow row = new ReferenceRow();
    for (int i = 0; i < root.referencesLength(); i++) {
      root.references(row, i);
      references.add(
          new ReferenceStats(
              classes.get(row.from()), classes.get(row.to()), row.count(), row.bytes()));
    }
    return Collections.unmodifiableList(references);
  }

  /** Each loader that has defined a class and has not been collected, most bytes first. */
  public List<LoaderStats> loaders() {
    return rows().loaderStats();
  }

  /** What was counted. */
  public Scope scope() {
    return Scope.valueOf(io.heapstats.internal.schema.Scope.name(root.scope()));
  }

  /** The engine that counted it. */
  public Engine engine() {
    return Engine.valueOf(io.heapstats.internal.schema.Engine.name(root.engine()));
  }

  /** When. */
  public Instant takenAt() {
    return Instant.ofEpochMilli(root.takenAtMillis());
  }

  /** Where. */
  public JvmInfo jvm() {
    return JvmInfo.of(root.jvm());
  }

  /**
   * How long this library stopped the application for it. For {@link Engine#PORTABLE} that is the
   * sum of its collection and its walks, and all of a concurrent collection counts. For {@link
   * Engine#GC_HOOK} it is zero in a concurrent cycle, whose pauses are the collector's own; in a
   * full collection it is the time added, or all of it if it was asked for.
   */
  public Duration pause() {
    return Duration.ofNanos(root.pauseNanos());
  }

  /** The cycle that it was read from; empty unless the engine is {@link Engine#GC_HOOK}. */
  public Optional<CollectionInfo> collection() {
    return Optional.ofNullable(root.collection())
        .map(row -> new CollectionInfo(row.id(), row.collector(), row.cause()));
  }

  /** What changed from {@code earlier} to this snapshot. */
  public SnapshotDiff since(HeapSnapshot earlier) {
    return new SnapshotDiff(earlier, this);
  }

  private Rows rows() {
    Rows decoded = rows;
    if (decoded == null) {
      decoded = new Rows(root.classList());
      rows = decoded;
    }
    return decoded;
  }

  private long sum(Predicate<ClassInfo> wanted, ToLongFunction<ClassStats> measure) {
    return classes().stream().filter(row -> wanted.test(row.info())).mapToLong(measure).sum();
  }

  Predicate<ClassInfo> matcher(Class<?> type) {
    if (Core.isRun(root.jvm().runId())) {
      long id = Native.idOf(type);
      return info -> info.id() == id;
    }
    return namedAlike(type.getName());
  }

  static Predicate<ClassInfo> named(String className) {
    return info -> className.equals(info.name()) || className.equals(info.displayName());
  }

  static Predicate<ClassInfo> namedAlike(String className) {
    String stable = ClassNames.stable(ClassNames.display(className));
    return info -> stable.equals(ClassNames.stable(info.displayName()));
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
    return Arrays.equals(message, that.message)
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
