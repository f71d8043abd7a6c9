package io.heapstats.cli;

import io.heapstats.HeapStatsException;
import io.heapstats.agent.Agent;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.settings.SettingReader;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongBiFunction;
import java.util.stream.Collectors;
import picocli.CommandLine.ParameterException;

/** Reads the values of options as the library reads its settings. A bad one is a usage error. */
final class Options {
  private Options() {}

  static long read(
      Output output, String name, String value, ToLongBiFunction<SettingReader, String> as) {
    try {
      return as.applyAsLong(new SettingReader("", key -> value), name);
    } catch (Failure e) {
      throw new ParameterException(output.spec.commandLine(), e.getMessage());
    }
  }

  /** As an agent's options. A folder is made absolute, as the JVM has another working directory. */
  static String settings(Output output, List<String> given) {
    try {
      Map<String, String> settings = Agent.parse(String.join(",", given));
      for (String path : Arrays.asList("record.to", "log.file", "tmpdir")) {
        settings.computeIfPresent(
            path, (name, value) -> Paths.get(value).toAbsolutePath().toString());
      }
      return settings.entrySet().stream()
          .map(it -> it.getKey() + "=" + it.getValue())
          .collect(Collectors.joining(","));
    } catch (HeapStatsException e) {
      throw new ParameterException(output.spec.commandLine(), e.getMessage());
    }
  }
}
