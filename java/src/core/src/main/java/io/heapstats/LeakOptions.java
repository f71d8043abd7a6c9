package io.heapstats;

import io.heapstats.internal.Text;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * How {@link Leaks} checks. Each method returns a changed copy. An ignored holder never hides
 * another: all other paths are still searched.
 */
public final class LeakOptions {
  private static final LeakOptions DEFAULTS =
      new LeakOptions(
          Duration.ofSeconds(5),
          Collections.emptyList(),
          Collections.emptyList(),
          Collections.emptyList(),
          false,
          20,
          0);

  final Duration timeout;

  /** A class's name and a field's in turn. */
  final List<String> fields;

  final List<Pattern> threads;
  final List<Reference<?>> objects;
  final boolean soft;
  final int warmUp;

  /** 0 for as many as it takes. */
  final int runs;

  private LeakOptions(
      Duration timeout,
      List<String> fields,
      List<Pattern> threads,
      List<Reference<?>> objects,
      boolean soft,
      int warmUp,
      int runs) {
    this.timeout = timeout;
    this.fields = fields;
    this.threads = threads;
    this.objects = objects;
    this.soft = soft;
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
    return new LeakOptions(timeout, fields, threads, objects, soft, warmUp, runs);
  }

  /**
   * Ignores what a field holds.
   *
   * @param className as {@link Class#getName()} gives it, of a class that declares or inherits it
   */
  public LeakOptions ignoreField(String className, String field) {
    List<String> more =
        with(
            fields,
            Arrays.asList(
                Objects.requireNonNull(className, "className"),
                Objects.requireNonNull(field, "field")));
    return new LeakOptions(timeout, more, threads, objects, soft, warmUp, runs);
  }

  /** Ignores the threads whose whole name matches {@code regex}, with their stacks. */
  public LeakOptions ignoreThread(String regex) {
    List<Pattern> more = with(threads, Collections.singletonList(Pattern.compile(regex)));
    return new LeakOptions(timeout, fields, more, objects, soft, warmUp, runs);
  }

  /** Ignores what {@code holder} holds, such as a test's own instance. It is not kept alive. */
  public LeakOptions ignoreObject(Object holder) {
    Reference<?> weak = new WeakReference<>(Objects.requireNonNull(holder, "holder"));
    return new LeakOptions(
        timeout,
        fields,
        threads,
        with(objects, Collections.singletonList(weak)),
        soft,
        warmUp,
        runs);
  }

  /** Ignores soft references, which the collector clears when memory runs low. */
  public LeakOptions allowSoft() {
    return new LeakOptions(timeout, fields, threads, objects, true, warmUp, runs);
  }

  /** How often {@link Leaks#assertNoGrowth} runs before it measures. Enough to fill each cache. */
  public LeakOptions warmUp(int runs) {
    require(runs >= 0, "The warm-up is negative: " + runs);
    return new LeakOptions(timeout, fields, threads, objects, soft, runs, this.runs);
  }

  /**
   * The most runs that {@link Leaks#assertNoGrowth} makes after the warm-up; at least 4. Without
   * this it makes 300, and more for as long as something keeps growing.
   */
  public LeakOptions runs(int runs) {
    require(
        runs >= GrowthCheck.INTERVALS, "It takes 4 runs to tell growth from one step, not " + runs);
    return new LeakOptions(timeout, fields, threads, objects, soft, warmUp, runs);
  }

  boolean ignoresAny() {
    return soft || !(fields.isEmpty() && threads.isEmpty() && objects.isEmpty());
  }

  private static <T> List<T> with(List<T> list, List<? extends T> more) {
    List<T> all = new ArrayList<>(list);
    all.addAll(more);
    return all;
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
            "within %s, warm-up %d, runs %s, ignoring fields %s, threads %s, %s%s",
            timeout,
            warmUp,
            runs == 0 ? "as needed" : runs,
            fields,
            threads,
            Text.count(objects.size(), "object"),
            soft ? " and soft references" : ""));
  }
}
