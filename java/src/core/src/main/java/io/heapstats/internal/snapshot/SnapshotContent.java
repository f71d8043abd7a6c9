package io.heapstats.internal.snapshot;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.schema.Engine;
import io.heapstats.internal.schema.ReferenceRow;
import io.heapstats.internal.schema.Scope;
import io.heapstats.internal.schema.Snapshot;
import io.heapstats.internal.text.ClassNames;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A snapshot's message, and what it says. The public {@code HeapSnapshot} explains each part. */
public final class SnapshotContent {
  public final byte[] message;
  public final Snapshot root;

  /** Decoded at first use, so that keeping a snapshot adds little to the next one. */
  private volatile @Nullable Rows rows;

  /** {@code message} has {@code snapshot} set. */
  public SnapshotContent(byte[] message) {
    this(message, Messages.of(message).snapshot());
  }

  SnapshotContent(byte[] message, Snapshot root) {
    this.message = message;
    this.root = root;
  }

  /** Counts this JVM's heap now. */
  public static SnapshotContent take(Wish wish) {
    // Not inside `new`, which allocates first: the snapshot would count itself.
    byte[] message = Native.snapshot(Core.start().request(wish));
    return new SnapshotContent(message);
  }

  public ScopeKind scope() {
    return ScopeKind.valueOf(Scope.name(root.scope()));
  }

  public EngineKind engine() {
    return EngineKind.valueOf(Engine.name(root.engine()));
  }

  public long takenAtMillis() {
    return root.takenAtMillis();
  }

  public long pauseNanos() {
    return root.pauseNanos();
  }

  public long totalInstances() {
    return root.totalInstances();
  }

  public long totalBytes() {
    return root.totalBytes();
  }

  /** The number of the collection that it was read from, if it was. */
  public OptionalLong collectionId() {
    return root.collection() == null
        ? OptionalLong.empty()
        : OptionalLong.of(root.collection().id());
  }

  /** Each class that has instances, most bytes first. */
  public List<ClassCount> classes() {
    return Collections.unmodifiableList(rows().counted);
  }

  public List<LoaderCount> loaders() {
    return rows().loaderCounts();
  }

  public List<ReferenceCount> references() {
    List<HeapClass> classes = rows().classes;
    ReferenceRow row = new ReferenceRow();
    return Messages.list(
        root.referencesLength(),
        i -> {
          root.references(row, i);
          return new ReferenceCount(
              classes.get(row.from()), classes.get(row.to()), row.count(), row.bytes());
        });
  }

  public long instancesOfSubtypes(Class<?> type) {
    return Subtypes.instances(rows(), type, this::matcher);
  }

  /** Tells which rows stand for {@code type}: by id in the JVM that took it, and else by name. */
  public Predicate<HeapClass> matcher(Class<?> type) {
    if (Core.isRun(root.jvm().runId())) {
      long id = Native.idOf(type);
      return it -> it.id == id;
    }
    return namedAlike(type.getName());
  }

  /** An array may be named as {@code [B} or as {@code byte[]}. */
  public static Predicate<HeapClass> named(String className) {
    return it -> className.equals(it.name) || className.equals(it.displayName());
  }

  /** As {@link #named}, without the parts of the name that are generated anew in each run. */
  public static Predicate<HeapClass> namedAlike(String className) {
    String stable = ClassNames.stable(ClassNames.display(className));
    return it -> stable.equals(ClassNames.stable(it.displayName()));
  }

  Rows rows() {
    Rows decoded = rows;
    if (decoded == null) {
      decoded = new Rows(root.classList());
      rows = decoded;
    }
    return decoded;
  }
}
