package io.heapstats.internal.text;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Words and numbers for people. */
public final class Text {
  private Text() {}

  /** The same in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static String format(String format, @Nullable Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }

  /** Escapes whatever a terminal or a log would not show as text, such as line ends and ESC. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder(text.length());
    text.codePoints()
        .forEachOrdered(
            point -> {
              switch (Character.getType(point)) {
                case Character.CONTROL:
                case Character.FORMAT:
                case Character.LINE_SEPARATOR:
                case Character.PARAGRAPH_SEPARATOR:
                  out.append(format("\\u%04x", point));
                  break;
                default:
                  out.appendCodePoint(point);
              }
            });
    return out.toString();
  }

  public static String millis(Duration duration) {
    return format("%,.1f ms", duration.toNanos() / 1e6);
  }

  /** In the largest unit that fits twice, as {@code 90 minutes}. */
  public static String time(long millis) {
    long[] units = {86_400_000, 3_600_000, 60_000, 1000};
    int unit = 0;
    while (unit < units.length - 1 && millis < 2 * units[unit]) {
      unit++;
    }
    String noun = new String[] {"day", "hour", "minute", "second"}[unit];
    return count(Math.max(1, Math.round((double) millis / units[unit])), noun);
  }

  /** As {@code 2026-01-31 14:00:00 UTC}. All times of the library are in that zone. */
  public static String instant(Instant time) {
    return format("%1$tF %1$tT UTC", time.atOffset(ZoneOffset.UTC));
  }

  /** How long it takes to fill {@code room} at that rate. */
  public static String timeToFill(long room, long perMinute) {
    return time((long) (60_000.0 * Math.max(0, room) / perMinute));
  }

  public static String percent(long part, long whole) {
    return format("%.0f %%", 100.0 * part / whole);
  }

  /** Each on an indented line of its own, which starts with a line end. */
  public static String frames(List<String> frames) {
    return frames.stream().map(frame -> "\n  at " + printable(frame)).collect(joining());
  }

  /** As {@link #printable}, but it keeps line ends. */
  public static String printableLines(String text) {
    return Stream.of(text.split("\n", -1)).map(Text::printable).collect(joining("\n"));
  }

  /** In the largest unit that fits, where 1 KB is 1,024 bytes. */
  public static String bytes(long bytes) {
    int unit = (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return unit == 0
        ? count(bytes, "byte")
        : format("%.1f %cB", bytes / Math.pow(1024, unit), "KMGTPE".charAt(unit - 1));
  }

  /** As {@code 1 class} or {@code 2,000 classes}. */
  public static String count(long count, String noun) {
    return format("%,d %s%s", count, noun, count == 1 ? "" : noun.endsWith("s") ? "es" : "s");
  }

  /** The line under a table that leaves out {@code count} classes, if it leaves out any. */
  public static String more(int count) {
    return count > 0 ? format("\n... and %,d more", count) : "";
  }

  /** A warning that two results differ in {@code what}; empty if they do not. */
  public static Optional<String> difference(String what, String earlier, String later) {
    return earlier.equals(later)
        ? Optional.empty()
        : Optional.of(format("The %s differ: first %s; then %s.", what, earlier, later));
  }
}
