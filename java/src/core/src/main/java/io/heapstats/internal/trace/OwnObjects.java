package io.heapstats.internal.trace;

import io.heapstats.internal.schema.Via;
import java.util.Arrays;
import java.util.List;

/** Tells what the library keeps for its own work from what the application keeps. */
public final class OwnObjects {
  /**
   * The library's working parts, by the starts of their names. Results are not among them: an
   * application that piles up snapshots has a leak.
   */
  private static final List<String> WORKING_PARTS =
      Arrays.asList(
          "io.heapstats.internal.assertion.",
          "io.heapstats.internal.budget.",
          "io.heapstats.internal.history.",
          "io.heapstats.internal.live.",
          "io.heapstats.internal.monitor.",
          "io.heapstats.internal.profile.ProfileShelf",
          "io.heapstats.internal.watch.",
          "io.heapstats.launcher.",
          "io.heapstats.web.internal.");

  private OwnObjects() {}

  /**
   * Whether the path goes through a working part, and on to nothing of the application's. A
   * listener that the library calls is the application's, with all that it holds, and so is the
   * class loader.
   */
  public static boolean areBehind(LeakPath path) {
    String method = String.valueOf(path.root.method);
    boolean isOwn = WORKING_PARTS.stream().anyMatch(method::startsWith);
    for (Hop hop : path.hops) {
      String type = hop.mirrored.isEmpty() ? hop.type : hop.mirrored;

      if (WORKING_PARTS.stream().anyMatch(type::startsWith)) {
        isOwn = true;
      } else if (hop.loader != null
          || hop.via == Via.LOADER
          || (!isLibrarys(type) && hop.isApplicationClass())) {
        isOwn = false;
      }
    }
    return isOwn;
  }

  /** Whether a class is this library's, or that of one which it uses. */
  public static boolean isLibrarys(String className) {
    return className.startsWith("io.heapstats.") || className.startsWith("com.google.flatbuffers.");
  }
}
