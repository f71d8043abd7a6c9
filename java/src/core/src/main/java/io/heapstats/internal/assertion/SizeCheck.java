package io.heapstats.internal.assertion;

import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.text.Text;

/** Checks how much one object keeps alive. */
public final class SizeCheck {
  private SizeCheck() {}

  /**
   * Throws an {@code AssertionError} with its size and its trace, if {@code object} retains more.
   */
  public static void assertRetainsAtMost(Object object, long bytes) {
    try (Graph graph = Graph.about(object)) {
      long retained = graph.retainedBytesOfSubject();
      if (retained > bytes) {
        throw new AssertionError(
            Text.format(
                "%s retains %,d bytes, and the limit is %,d.\n\n%s",
                Text.printable(object.getClass().getTypeName()),
                retained,
                bytes,
                graph.holderOfSubject().map(it -> it.path.lines()).orElse("")));
      }
    }
  }
}
