package io.heapstats.internal;

import java.time.Duration;
import java.util.Locale;

/** Words and numbers for people. */
public final class Text {
  private Text() {}

  /** The same in every locale. */
  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
  public static String format(String format, Object... arguments) {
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

  /** The line under a table that leaves out {@code count} classes, if it leaves out any. */
  public static String more(int count) {
    return count > 0 ? format("\n... and %,d more", count) : "";
  }
}
