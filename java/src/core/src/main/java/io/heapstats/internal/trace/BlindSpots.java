package io.heapstats.internal.trace;

import io.heapstats.internal.jni.EngineKind;
import java.util.Optional;

/** Words what a graph or a profile lacks because its engine cannot see all roots. */
public final class BlindSpots {
  public static final String OF_PORTABLE =
      "The PORTABLE engine cannot see all that the JVM holds for itself, such as what some lambdas"
          + " and method handles are bound to.";

  private static final String WITHOUT_SYMBOLS =
      "This JVM has no symbols, so what only a native method's argument, a lock or one of the JVM's"
          + " own threads holds is out of sight.";

  private BlindSpots() {}

  /** Empty if the engine sees all that the collector does. */
  public static Optional<String> of(EngineKind engine, boolean hasPartialRoots) {
    if (hasPartialRoots) {
      return Optional.of(WITHOUT_SYMBOLS);
    }
    return engine == EngineKind.PORTABLE ? Optional.of(OF_PORTABLE) : Optional.empty();
  }
}
