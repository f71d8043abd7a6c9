package io.heapstats.internal.jni;

import org.jspecify.annotations.Nullable;

/** What a caller wants of one look at the heap. The native core chooses the engine for it. */
public final class Wish {
  /** Live objects on the best engine, within the limits of the settings. */
  public static final Wish DEFAULT = new Wish(ScopeKind.LIVE, false, null, Long.MAX_VALUE);

  /** What a cycle of the collector finds, with no pause that grows with the heap. */
  public static final Wish MARKED = of(ScopeKind.MARKED, false);

  final ScopeKind scope;
  final boolean references;

  /** Null for the best that works. */
  final @Nullable EngineKind engine;

  final long longestPauseNanos;

  private Wish(
      ScopeKind scope, boolean references, @Nullable EngineKind engine, long longestPauseNanos) {
    this.scope = scope;
    this.references = references;
    this.engine = engine;
    this.longestPauseNanos = longestPauseNanos;
  }

  /** A snapshot of that scope, which counts the references between classes too if asked to. */
  public static Wish of(ScopeKind scope, boolean references) {
    return new Wish(scope, references, null, Long.MAX_VALUE);
  }

  /** On just this engine, or with null on the best. */
  public Wish on(@Nullable EngineKind engine) {
    return new Wish(scope, references, engine, longestPauseNanos);
  }

  /** A pause that would last longer is abandoned. */
  public Wish within(long nanos) {
    return new Wish(scope, references, engine, Math.min(nanos, Long.MAX_VALUE - 1));
  }

  /**
   * Where the JVM has no symbols, a full collection shows the few objects that the direct engine's
   * roots miss. It cannot be abandoned, so whoever has given a limit goes without it.
   */
  boolean mayCollect() {
    return longestPauseNanos == Long.MAX_VALUE;
  }
}
