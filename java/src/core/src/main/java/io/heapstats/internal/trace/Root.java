package io.heapstats.internal.trace;

import io.heapstats.internal.text.Text;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a path starts: something that the collector takes as alive. */
public final class Root {
  /**
   * What a frame of these classes has, the caller has passed to it, so such a frame is not named.
   */
  private static final List<String> OWN_FRAMES =
      Arrays.asList(
          "io.heapstats.Leaks.",
          "io.heapstats.HeapStats.",
          "io.heapstats.internal.assertion.",
          "io.heapstats.internal.graph.");

  public final RootKind kind;

  /** The name of the thread that it is, or whose stack has it. */
  public final @Nullable String thread;

  /** The method whose frame has it. */
  public final @Nullable String method;

  private final String what;

  public Root(RootKind kind, @Nullable String thread, @Nullable String method, String what) {
    this.kind = kind;
    this.thread = thread;
    this.method =
        method == null || OWN_FRAMES.stream().anyMatch(method::startsWith) ? null : method;
    this.what = what;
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
