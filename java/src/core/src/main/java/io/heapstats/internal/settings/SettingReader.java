package io.heapstats.internal.settings;

import static java.util.Collections.singletonMap;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.text.Text;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads values as people type them. A bad one gives a {@link Failure} that names it. */
public final class SettingReader {
  public static final String PREFIX = "heapstats.";

  private static final Pattern QUANTITY =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?)\\s*([a-z%]*)");

  private final String prefix;
  private final Lookup source;

  /** {@code source} is asked for each name with {@code prefix} before it. */
  public SettingReader(String prefix, Lookup source) {
    this.prefix = prefix;
    this.source = source;
  }

  public String text(String name, String fallback) {
    String value = source.get(prefix + name);
    return value == null || value.trim().isEmpty() ? fallback : value.trim();
  }

  /** The constant that the value names, in any letter case. */
  public <E extends Enum<E>> E oneOf(String name, E fallback) {
    List<E> constants = Arrays.asList(fallback.getDeclaringClass().getEnumConstants());
    List<String> words = new ArrayList<>();
    constants.forEach(it -> words.add(it.name().toLowerCase(Locale.ROOT)));
    return constants.get(oneOf(name, fallback.name(), words));
  }

  /** The position of the value among {@code choices}. */
  public int oneOf(String name, String fallback, List<String> choices) {
    int index = choices.indexOf(text(name, fallback).toLowerCase(Locale.ROOT));
    if (index < 0) {
      throw refused(name, "one of " + String.join(", ", choices));
    }
    return index;
  }

  public boolean flag(String name, boolean fallback) {
    return oneOf(name, Boolean.toString(fallback), Arrays.asList("true", "false")) == 0;
  }

  /** In nanoseconds. */
  public long time(String name, long fallbackSeconds) {
    long fallback = TimeUnit.SECONDS.toNanos(fallbackSeconds);
    return quantity(name, fallback, timeUnits(), "a time such as 500ms, 10s or 2min");
  }

  public long bytes(String name, long fallback) {
    return quantity(name, fallback, byteUnits(), "a size such as 512m or 2g");
  }

  /** As a fraction. A bare number could be either, so it is refused. */
  public double percent(String name, int fallback) {
    String expected = "a percentage such as 80%, up to 100%";
    long millionths = quantity(name, 10_000L * fallback, singletonMap("%", 10_000L), expected);
    if (millionths > 1_000_000) {
      throw refused(name, expected);
    }
    return millionths / 1e6;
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
    units.put("h", TimeUnit.HOURS.toNanos(1));
    units.put("d", TimeUnit.DAYS.toNanos(1));
    return units;
  }

  public Failure refused(String name, String expected) {
    return new Failure(
        Failure.Kind.BAD_SETTING,
        Text.format(
            "%s is \"%s\", but must be %s.",
            prefix + name, Text.printable(text(name, "")), expected));
  }
}
