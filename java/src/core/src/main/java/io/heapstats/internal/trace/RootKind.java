package io.heapstats.internal.trace;

/**
 * Why an object is a root. The public {@code LeakRootKind} has the same constants, and explains
 * them.
 */
public enum RootKind {
  CLASS,
  THREAD,
  FRAME,
  JNI_GLOBAL,
  JVM,
  CALLER,
  FINALIZER,
  UNKNOWN;

  /** The kind for a constant of the schema's. */
  public static RootKind of(int stored) {
    return valueOf(io.heapstats.internal.schema.RootKind.name(stored));
  }

  /** Whether such a root keeps its object through any number of collections. */
  public boolean isLasting() {
    return this != FINALIZER && this != UNKNOWN;
  }

  /** Who holds what such a root holds, where the root has no name of its own. */
  public String holder() {
    switch (this) {
      case JNI_GLOBAL:
        return "native code";
      case JVM:
        return "the JVM itself";
      case FINALIZER:
        return "the queue of finalizers";
      default:
        return "an unknown root";
    }
  }
}
