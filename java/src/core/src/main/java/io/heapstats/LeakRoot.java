package io.heapstats;

import io.heapstats.internal.trace.Root;
import java.util.Optional;

/** Where a {@link LeakTrace} starts: something that the collector takes as alive. */
public final class LeakRoot {
  /** Why it is a root. Later releases may add constants. */
  public enum Kind {
    /** A class that is there to stay, with its static fields. */
    CLASS,
    /** A live thread. */
    THREAD,
    /** A local variable of a thread. */
    FRAME,
    /** A global reference of some native code. */
    JNI_GLOBAL,
    /** Any other reference of the JVM's. */
    JVM,
    /** A local variable of the thread that asked. */
    CALLER,
    /** The object waits for its finalizer. */
    FINALIZER,
    /** The object is alive, and no path to it is in sight. */
    UNKNOWN
  }

  private final Root root;

  LeakRoot(Root root) {
    this.root = root;
  }

  /** Why it is a root. */
  public Kind kind() {
    return Kind.valueOf(root.kind.name());
  }

  /** The name of the thread that it is, or whose stack has it. */
  public Optional<String> thread() {
    return Optional.ofNullable(root.thread);
  }

  /** The method whose frame has it, as {@code com.shop.Worker.run}. */
  public Optional<String> method() {
    return Optional.ofNullable(root.method);
  }

  @Override
  public String toString() {
    return root.toString();
  }
}
