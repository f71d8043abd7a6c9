package io.heapstats.internal;

import io.heapstats.Engine;
import io.heapstats.HeapStatsException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The {@code heapstats.*} settings, parsed. {@code docs/settings.md} lists them. */
final class Settings {
  private static final int MAX_THREADS = 256;
  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\s*([a-z]*)");
  private static final List<String> LOG_LEVELS =
      Arrays.asList("off", "error", "warn", "info", "debug", "trace");

  /** Null for the best that works. */
  final @Nullable Engine engine;

  /** 0 for the default, which the native core works out. */
  final long threads;

  /** In bytes; 0 as for {@link #threads}. */
  final long memoryBudget;

  final long pauseDeadlineNanos;
  final long cycleDeadlineNanos;
  final String tmpdir;

  /** From 0 for off to 5 for trace. */
  final int logLevel;

  /** Empty for stderr. */
  final String logFile;

  /** For tests: {@code self-check}, {@code panic}, or empty. */
  final String fault;

  private final Function<String, @Nullable String> source;

  Settings(Function<String, @Nullable String> source) {
    this.source = source;
    int chosen = oneOf("engine", "auto", Arrays.asList("auto", "portable", "direct"));
    engine = chosen == 0 ? null : chosen == 1 ? Engine.PORTABLE : Engine.DIRECT;
    threads = threads();
    memoryBudget = quantity("memory.budget", 0, byteUnits(), "a size such as 512m or 2g");
    pauseDeadlineNanos = time("pause.deadline", 30);
    cycleDeadlineNanos = time("cycle.deadline", 120);
    tmpdir = text("tmpdir", String.valueOf(source.apply("java.io.tmpdir")));
    logLevel = oneOf("log.level", "warn", LOG_LEVELS);
    logFile = text("log.file", "");
    fault = text("internal.fault", "");
  }

  private String text(String name, String fallback) {
    String value = source.apply("heapstats." + name);
    return value == null || value.trim().isEmpty() ? fallback : value.trim();
  }

  private int oneOf(String name, String fallback, List<String> choices) {
    int index = choices.indexOf(text(name, fallback).toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw refused(name, "one of " + String.join(", ", choices));
    }
    return index;
  }

  private long threads() {
    String value = text("threads", "");
    int count = value.matches("\\d{1,3}") ? Integer.parseInt(value) : 0;
    if (!value.isEmpty() && (count < 1 || count > MAX_THREADS)) {
      throw refused("threads", "a number from 1 to " + MAX_THREADS);
    }
    return count;
  }

  private long time(String name, long fallbackSeconds) {
    long fallback = TimeUnit.SECONDS.toNanos(fallbackSeconds);
    return quantity(name, fallback, timeUnits(), "a time such as 500ms, 10s or 2min");
  }

  private long quantity(String name, long fallback, Map<String, Long> units, String expected) {
    String value = text(name, "");
    if (value.isEmpty()) {
      return fallback;
    }
    Matcher parts = QUANTITY.matcher(value.toLowerCase(Locale.ROOT));
    Long unit = parts.matches() ? units.get(parts.group(2)) : null;
    if (unit != null) {
      BigDecimal amount = new BigDecimal(parts.group(1)).multiply(BigDecimal.valueOf(unit));
      long bounded = amount.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
      if (bounded > 0) {
        return bounded;
      }
    }
    throw refused(name, expected);
  }

  private static Map<String, Long> byteUnits() {
    Map<String, Long> units = new HashMap<>();
    units.put("", 1L);
    units.put("b", 1L);
    for (int i = 0; i < 3; i++) {
      for (String suffix : Arrays.asList("", "b", "i", "ib")) {
        units.put("kmg".charAt(i) + suffix, 1L << (10 * (i + 1)));
      }
    }
    return units;
  }

  /** A bare number could mean seconds or milliseconds, so it is refused. */
  private static Map<String, Long> timeUnits() {
    Map<String, Long> units = new HashMap<>();
    units.put("ms", TimeUnit.MILLISECONDS.toNanos(1));
    units.put("s", TimeUnit.SECONDS.toNanos(1));
    units.put("m", TimeUnit.MINUTES.toNanos(1));
    units.put("min", TimeUnit.MINUTES.toNanos(1));
    return units;
  }

  private HeapStatsException refused(String name, String expected) {
    return new HeapStatsException(
        Text.format(
            "heapstats.%s is \"%s\", but must be %s.",
            name, Text.printable(text(name, "")), expected));
  }
}
