package io.heapstats.cli;

import io.heapstats.internal.text.ClassNames;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One line of a histogram's text, behind whatever a log or a mail has put in front of it. */
final class HistogramLine {
  enum Kind {
    /** The columns' titles. */
    TITLES,
    /** The dashes below the titles. */
    RULE,
    ROW,
    /** A row as OpenJ9 writes it, with no colon. Any line with three numbers may look so. */
    BARE_ROW,
    /** It starts as a row does, and is none. */
    BROKEN_ROW,
    /** A row inside a string of JSON, where the end of its name cannot be told. */
    ROW_IN_JSON,
    TOTAL
  }

  /** No class's name is so long. */
  private static final int MAX_CHARS = 70_000;

  private static final String COUNTS = "\\h++(?<instances>\\d{1,15})\\h++(?<bytes>\\d{1,15})\\h++";
  private static final Pattern ROW =
      Pattern.compile("(?<!\\d)(?<rank>\\d{1,9}):" + COUNTS + "(?!\\d++\\h)(?<name>\\H.*)");

  /** It takes the last three numbers, as a prefix may end in one. */
  private static final Pattern BARE_ROW =
      Pattern.compile("^.*(?<![\\d.,])(?<rank>\\d{1,9})" + COUNTS + "(?<name>\\H.*)");

  private static final Pattern BROKEN_ROW =
      Pattern.compile("(?<!\\d)(?<rank>\\d{1,9}):\\h++\\d[\\d,.]*+(\\h++\\d.*)?$");

  /** The jhsdb of JDK 25 does not end this line before its next message. */
  private static final Pattern TOTAL =
      Pattern.compile(
          "(?i)total(\\h?:)?\\h++(?<instances>\\d{1,18})\\h++(?<bytes>\\d{1,18})(\\p{L}.*)?$");

  private static final Pattern TITLES = Pattern.compile("(?i)num\\h++(#instances|object count)");
  private static final Pattern RULE = Pattern.compile("(?<!-)-{20,}+$");
  private static final Pattern JSON = Pattern.compile("\\{\\h*+\"[^\"]*+\"\\h*+:");

  /** Colours, and the byte-order marks of files that were joined. */
  private static final Pattern INVISIBLE = Pattern.compile("\\e\\[[\\d;]*+m|\uFEFF");

  /** What changes in the prefixes of one writer: times, dates and the numbers of collections. */
  private static final Pattern PASSING =
      Pattern.compile(
          String.join(
              "|",
              "(?<![\\d.])\\d{1,4}[-/.]\\d\\d[-/.]\\d{1,4}(?![\\d.])T?",
              "\\d\\d?:\\d\\d:\\d\\d([.,]\\d++)?(Z|[-+]\\d\\d:?\\d\\d| [AP]M)?",
              "\\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun)\\b",
              "\\b(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\\h++\\d\\d?\\b",
              "(?<![\\w.])(\\d++[.,]\\d++s?|\\d++[mn]s)(?![\\w.])",
              "GC\\(\\d++\\)"));

  private static final Pattern SPACES = Pattern.compile("\\h++");
  private static final Pattern MODULE = Pattern.compile("\\h\\([^()\\h]++\\)$");

  /** The address of a hidden class, which jhsdb puts behind a plus, and OpenJ9 behind a dot. */
  private static final Pattern ADDRESS =
      Pattern.compile("(?:[+./](?=0x)|[./](?=0))((?:0x)?\\p{XDigit}{16})(?=(\\[])*+$)");

  final int number;
  final Kind kind;

  /** Its prefix without the parts that change from line to line, which tells who wrote it. */
  final String source;

  final int rank;
  final long instances;
  final long bytes;

  /** As a snapshot displays it. */
  final String name;

  private HistogramLine(int number, Kind kind, String prefix, Matcher found) {
    this.number = number;
    this.kind = kind;
    source = SPACES.matcher(PASSING.matcher(prefix).replaceAll("")).replaceAll(" ").trim().intern();
    boolean hasCounts = isRow() || kind == Kind.TOTAL;
    rank = isRow() || kind == Kind.BROKEN_ROW ? Integer.parseInt(found.group("rank")) : 0;
    instances = hasCounts ? Long.parseLong(found.group("instances")) : 0;
    bytes = hasCounts ? Long.parseLong(found.group("bytes")) : 0;
    name = isRow() ? displayName(found.group("name")).intern() : "";
  }

  /** Null for a line that is no part of a histogram. */
  static @Nullable HistogramLine of(int number, String raw) {
    if (raw.length() > MAX_CHARS) {
      return null;
    }
    String text = INVISIBLE.matcher(raw).replaceAll("").replace('\u00a0', ' ').trim();
    Matcher found = ROW.matcher(text);
    if (found.find()) {
      String prefix = text.substring(0, found.start());
      Kind kind = JSON.matcher(prefix).lookingAt() ? Kind.ROW_IN_JSON : Kind.ROW;
      return new HistogramLine(number, kind, prefix, found);
    } else if (found.usePattern(BARE_ROW).find(0)) {
      String prefix = text.substring(0, found.start("rank"));
      Kind kind = JSON.matcher(prefix).lookingAt() ? Kind.ROW_IN_JSON : Kind.BARE_ROW;
      return new HistogramLine(number, kind, prefix, found);
    }
    Kind kind;
    if (found.usePattern(TOTAL).find(0)) {
      kind = Kind.TOTAL;
    } else if (found.usePattern(TITLES).find(0)) {
      kind = Kind.TITLES;
    } else if (found.usePattern(RULE).find(0)) {
      kind = Kind.RULE;
    } else if (found.usePattern(BROKEN_ROW).find(0)) {
      kind = Kind.BROKEN_ROW;
    } else {
      return null;
    }
    return new HistogramLine(number, kind, text.substring(0, found.start()), found);
  }

  boolean isRow() {
    return kind == Kind.ROW || kind == Kind.BARE_ROW;
  }

  private static String displayName(String written) {
    String name = ClassNames.display(MODULE.matcher(written).replaceFirst("").trim());
    Matcher address = ADDRESS.matcher(name);
    return address.find()
        ? address.replaceFirst("/" + address.group(1).toLowerCase(Locale.ROOT))
        : name;
  }
}
