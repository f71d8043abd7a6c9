package io.heapstats.internal.growth;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Knows where sampling would corrupt the JVM's memory (JDK-8319935, mended in JDK 22).
 *
 * <p>When a thread of native code joins a JVM that samples, JVMTI makes a record of it too early.
 * Whoever then looks that thread up by its object gets a second record. Only one is removed when
 * the thread leaves, and the JVM later writes through the other into freed memory. Up to JDK 21.0.1
 * the JVM makes that look-up itself. After that it takes a native agent, such as the debugger's.
 */
final class SamplingFault {
  private static final Pattern ALWAYS = Pattern.compile("(19|20|21\\.0\\.[01])\\b.*|21([-+].*)?");
  private static final Pattern BESIDE_AN_AGENT = Pattern.compile("21\\b.*");
  private static final Pattern NATIVE_AGENT = Pattern.compile("(-agentlib:|-agentpath:|-Xrun).*");

  /** The library's own native agent looks no thread up. */
  private static final Pattern OWN_AGENT = Pattern.compile("[^=]*heapstats(\\.\\w+)?(=.*)?");

  private SamplingFault() {}

  /** Why a JVM with that {@code java.version} and those arguments must not sample. */
  static Optional<String> in(String version, List<String> arguments) {
    if (ALWAYS.matcher(version).matches()) {
      return Optional.of("Sampling can corrupt the memory of this JDK. Use 21.0.2 or a later one.");
    } else if (BESIDE_AN_AGENT.matcher(version).matches()
        && arguments.stream().anyMatch(SamplingFault::isForeignAgent)) {
      return Optional.of(
          "On JDK 21, sampling can corrupt the JVM's memory beside a debugger or another native"
              + " agent. Leave that agent out, or use a later JDK.");
    }
    return Optional.empty();
  }

  private static boolean isForeignAgent(String argument) {
    return NATIVE_AGENT.matcher(argument).matches() && !OWN_AGENT.matcher(argument).matches();
  }
}
