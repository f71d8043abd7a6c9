package io.heapstats;

import io.heapstats.internal.Text;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

  private final Kind kind;
  private final @Nullable String thread;
  private final @Nullable String method;
  private final String what;

  LeakRoot(Kind kind, @Nullable String thread, @Nullable String method, String what) {
    this.kind = kind;
    this.thread = thread;
    this.method = method == null || isOurs(method) ? null : method;
    this.what = what;
  }

  /** What such a frame has, the caller has passed to it. */
  private static boolean isOurs(String method) {
    return Stream.of(Leaks.class, GrowthCheck.class, HeapStats.class, HeapGraph.class)
        .anyMatch(type -> method.startsWith(type.getName() + "."));
  }

  /** Why it is a root. */
  public Kind kind() {
    return kind;
  }

  /** The name of the thread that it is, or whose stack has it. */
  public Optional<String> thread() {
    return Optional.ofNullable(thread);
  }

  /** The method whose frame has it, as {@code com.shop.Worker.run}. */
  public Optional<String> method() {
    return Optional.ofNullable(method);
  }

  @Override
  public String toString() {
    return Text.printable(words());
  }

  private String words() {
    String named =
        thread == null
            ? "a new or virtual thread"
            : thread.isEmpty() ? "a thread with no name" : "thread \"" + thread + "\"";
    String frame = method == null ? "" : " in " + method;
    switch (kind) {
      case CLASS:
        return what;
      case THREAD:
        return what.equals("java.lang.Thread") ? named : named + ": " + what;
      case FRAME:
        return "a local variable" + frame + ", on " + named + ": " + what;
      case CALLER:
        return "the caller's own frame" + frame + ", on " + named + ": " + what;
      case JNI_GLOBAL:
        return "a JNI global reference: " + what;
      case JVM:
        return "a reference of the JVM's own: " + what;
      case FINALIZER:
        return "a pending finalizer: " + what;
      case UNKNOWN:
        break;
    }
    return "an unknown root: " + what;
  }
}
