package io.heapstats.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose the rows of a table of classes or holders. */
final class Rows extends RowLimit {
  enum Kind {
    HOLDER,
    CLASS,
    PACKAGE,
    LOADER
  }

  @Option(
      names = "--by",
      paramLabel = "WHAT",
      description = "Sums by holder, which takes profiles, or by class, package or loader.")
  @Nullable Kind chosen;

  boolean needsHolders() {
    return chosen == Kind.HOLDER;
  }

  boolean allowsHolders() {
    return chosen == null || needsHolders();
  }

  /** What the rows of a histogram are summed by. */
  Histogram.By by() {
    return chosen == null || needsHolders()
        ? Histogram.By.CLASS
        : Histogram.By.valueOf(chosen.name());
  }

  /** What JSON calls the list of a histogram's rows. */
  String plural() {
    return by() == Histogram.By.CLASS ? "classes" : by().name().toLowerCase(Locale.ROOT) + "s";
  }
}
