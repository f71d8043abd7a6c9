package io.heapstats;

import io.heapstats.internal.assertion.GrowthCheck;
import io.heapstats.internal.graph.Exclusions;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * How {@link Leaks} checks. Each method returns a changed copy. An ignored holder never hides
 * another: all other paths are still searched.
 */
public final class LeakOptions {
  private static final LeakOptions DEFAULTS =
      new LeakOptions(Duration.ofSeconds(5), Exclusions.NONE, 20, 0);

  final Duration timeout;
  final Exclusions exclusions;
  final int warmUp;

  /** 0 for as many as it takes. */
  final int runs;

  private LeakOptions(Duration timeout, Exclusions exclusions, int warmUp, int runs) {
    this.timeout = timeout;
    this.exclusions = exclusions;
    this.warmUp = warmUp;
    this.runs = runs;
  }

  /** Waits five seconds, ignores no holder, and warms up with 20 runs. */
  public static LeakOptions defaults() {
    return DEFAULTS;
  }

  /** How long to wait for asynchronous clean-up. With zero there is one collection. */
  public LeakOptions within(Duration timeout) {
    require(!timeout.isNegative(), "The timeout is negative: " + timeout);
    return new LeakOptions(timeout, exclusions, warmUp, runs);
  }

  /**
   * Ignores what a field holds.
   *
   * @param className as {@link Class#getName()} gives it, of a class that declares or inherits it
   */
  public LeakOptions ignoreField(String className, String field) {
    return with(
        exclusions.withField(
            Objects.requireNonNull(className, "className"),
            Objects.requireNonNull(field, "field")));
  }

  /** Ignores the threads whose whole name matches {@code regex}, with their stacks. */
  public LeakOptions ignoreThread(String regex) {
    return with(exclusions.withThreads(Pattern.compile(regex)));
  }

  /** Ignores what {@code holder} holds, such as a test's own instance. It is not kept alive. */
  public LeakOptions ignoreObject(Object holder) {
    return with(exclusions.withObject(Objects.requireNonNull(holder, "holder")));
  }

  /** Ignores soft references, which the collector clears when memory runs low. */
  public LeakOptions allowSoft() {
    return with(exclusions.withSoftReferences());
  }

  /** How often {@link Leaks#assertNoGrowth} runs before it measures. Enough to fill each cache. */
  public LeakOptions warmUp(int runs) {
    require(runs >= 0, "The warm-up is negative: " + runs);
    return new LeakOptions(timeout, exclusions, runs, this.runs);
  }

  /**
   * The most runs that {@link Leaks#assertNoGrowth} makes after the warm-up; at least 4. Without
   * this it makes 300, and more for as long as something keeps growing.
   */
  public LeakOptions runs(int runs) {
    require(
        runs >= GrowthCheck.INTERVALS, "It takes 4 runs to tell growth from one step, not " + runs);
    return new LeakOptions(timeout, exclusions, warmUp, runs);
  }

  private LeakOptions with(Exclusions more) {
    return new LeakOptions(timeout, more, warmUp, runs);
  }

  private static void require(boolean holds, String complaint) {
    if (!holds) {
      throw new IllegalArgumentException(complaint + ".");
    }
  }

  @Override
  public String toString() {
    return Text.printable(
        Text.format(
            "within %s, warm-up %d, runs %s, ignoring %s",
            timeout, warmUp, runs == 0 ? "as needed" : runs, exclusions));
  }
}
