package io.heapstats;

import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a snapshot is to count. Each {@code with} method returns a changed copy. */
public final class SnapshotOptions {
  private static final SnapshotOptions LIVE = new SnapshotOptions(Scope.LIVE, false, null);
  private static final SnapshotOptions ALL = new SnapshotOptions(Scope.ALL, false, null);
  private static final SnapshotOptions MARKED = new SnapshotOptions(Scope.MARKED, false, null);

  final Scope scope;
  final boolean references;
  final @Nullable Engine engine;

  private SnapshotOptions(Scope scope, boolean references, @Nullable Engine engine) {
    this.scope = scope;
    this.references = references;
    this.engine = engine;
  }

  /** Counts {@link Scope#LIVE}. */
  public static SnapshotOptions live() {
    return LIVE;
  }

  /** Counts {@link Scope#ALL}. */
  public static SnapshotOptions all() {
    return ALL;
  }

  /**
   * Counts {@link Scope#MARKED}. A snapshot asks the collector for one cycle, concurrent where it
   * has one, and waits for it; concurrent callers share a cycle. {@code -XX:+DisableExplicitGC}
   * does not prevent it.
   */
  public static SnapshotOptions marked() {
    return MARKED;
  }

  /** Also counts {@link HeapSnapshot#references()}, for a longer pause. */
  public SnapshotOptions withReferences() {
    return new SnapshotOptions(scope, true, engine);
  }

  /** Uses just this engine. If it cannot run, the snapshot throws and does not fall back. */
  public SnapshotOptions withEngine(Engine engine) {
    if (Objects.requireNonNull(engine, "engine") == Engine.HEAP_DUMP) {
      throw new IllegalArgumentException(
          "HEAP_DUMP is no engine for this JVM. To read a dump, use HeapGraph.read.");
    }
    return new SnapshotOptions(scope, references, engine);
  }

  Wish wish() {
    return Wish.of(ScopeKind.valueOf(scope.name()), references)
        .on(engine == null ? null : EngineKind.valueOf(engine.name()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof SnapshotOptions)) {
      return false;
    }
    SnapshotOptions that = (SnapshotOptions) other;
    return scope == that.scope && references == that.references && engine == that.engine;
  }

  @Override
  public int hashCode() {
    return Objects.hash(scope, references, engine);
  }

  @Override
  public String toString() {
    return scope + (references ? " with references" : "") + (engine == null ? "" : " on " + engine);
  }
}
