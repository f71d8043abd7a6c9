package io.heapstats.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The option that cuts a table. */
class RowLimit {
  private static final int FOR_PEOPLE = 20;

  @Option(
      names = {"-n", "--limit"},
      paramLabel = "N",
      description =
          "At most N rows; 0 for all. A table has 20 by default, and the other formats all.")
  @Nullable Integer limit;

  int limit(Output output) {
    if (limit != null && limit < 0) {
      throw new ParameterException(output.spec.commandLine(), "--limit must not be negative.");
    }
    int rows = limit != null ? limit : output.format == Output.Format.TABLE ? FOR_PEOPLE : 0;
    return rows == 0 ? Integer.MAX_VALUE : rows;
  }
}
