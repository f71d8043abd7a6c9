package io.heapstats.web.internal;

import io.heapstats.ClassInfo;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.text.ClassNames;
import java.util.function.Function;

/** What counts as growth in a series that no running monitor judges. */
public final class Measure {
  static final Measure USUAL = new Measure(Ledger.LEAST_GAIN, true, Measure::byClass);

  final long leastGain;
  final boolean allowsHolders;

  /** The name of the row in which a class is summed. */
  final Function<ClassInfo, String> row;

  public Measure(long leastGain, boolean allowsHolders, Function<ClassInfo, String> row) {
    this.leastGain = leastGain;
    this.allowsHolders = allowsHolders;
    this.row = row;
  }

  /**
   * The copies of a class in many loaders are one row, and so are generated classes of one kind.
   */
  private static String byClass(ClassInfo type) {
    return ClassNames.stable(type.displayName());
  }
}
