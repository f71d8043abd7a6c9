package io.heapstats;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.text.TextTable;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** What works on this JVM, and why the rest does not. */
public final class Capabilities {
  private final Map<Feature, String> reasons = new EnumMap<>(Feature.class);

  Capabilities() {
    try {
      Core core = Core.start();
      core.whyNotDirect().ifPresent(reason -> reasons.put(Feature.DIRECT_ENGINE, reason));
      core.whyNotDirectGraph().ifPresent(reason -> reasons.put(Feature.DIRECT_GRAPH, reason));
      core.whyNotHooks().ifPresent(reason -> reasons.put(Feature.GC_HOOK_ENGINE, reason));
      core.whyNotConcurrentProfile()
          .ifPresent(reason -> reasons.put(Feature.CONCURRENT_PROFILE, reason));
    } catch (Failure e) {
      for (Feature feature : Feature.values()) {
        reasons.put(feature, String.valueOf(e.getMessage()));
      }
    }
  }

  /** Whether {@code feature} works. */
  public boolean has(Feature feature) {
    return !reasons.containsKey(feature);
  }

  /** The reason and the remedy if {@code feature} is off; empty if it works. */
  public Optional<String> whyNot(Feature feature) {
    return Optional.ofNullable(reasons.get(feature));
  }

  /** A table of all features. */
  @Override
  public String toString() {
    TextTable table = new TextTable(0, "feature", "state", "reason");
    for (Feature feature : Feature.values()) {
      table.row(feature.name(), has(feature) ? "on" : "off", whyNot(feature).orElse(""));
    }
    return table.toString();
  }
}
