package io.heapstats.internal.jni;

import org.jspecify.annotations.Nullable;

/** A list of the objects of a graph. */
public final class Listing {
  /** The top of the dominator tree. */
  public static final Listing LARGEST = of(Kind.DOMINATED, 0);

  /** The constants of {@code ListKind} in {@code calls.fbs}. */
  public enum Kind {
    ONE,
    DOMINATED,
    INSTANCES,
    REFERENCES,
    REFERRERS
  }

  final Kind kind;
  final long object;
  final @Nullable Subjects instances;

  private Listing(Kind kind, long object, @Nullable Subjects instances) {
    this.kind = kind;
    this.object = object;
    this.instances = instances;
  }

  /** A list that is about one object, which must be in the graph. */
  public static Listing of(Kind kind, long object) {
    return new Listing(kind, object, null);
  }

  public static Listing of(Subjects instances) {
    return new Listing(Kind.INSTANCES, 0, instances);
  }

  /** A page of it, as a {@code ListPage} of {@code calls.fbs}. */
  public byte[] encode(long start, int count) {
    return Calls.listing(this, start, count);
  }
}
