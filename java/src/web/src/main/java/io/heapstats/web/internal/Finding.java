package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.object;

import io.heapstats.ClassInfo;
import io.heapstats.LeakTrace;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One thing that is wrong or was, or the word that nothing is. Its texts are printable. */
public final class Finding {
  /** How sure and how bad it is. */
  public enum Level {
    LEAK,
    GROWING,
    ALERT,
    STEADY,
    UNKNOWN,
    /** Its cause has gone. */
    OVER
  }

  /** What it is about, worst first. */
  public enum Kind {
    EXHAUSTION,
    /** Growth that has had an alert, or has filled the heap. */
    LEAK,
    DEADLOCK,
    GROWTH_OUTSIDE_HEAP,
    /** Any other alert. */
    ALERT,
    PROVISIONAL_INCIDENT,
    /** Growth that may yet be a cache's. */
    GROWTH,
    NONE
  }

  public final Kind kind;

  /** When it happened, or for a state when that was last seen. Null if nothing has been seen. */
  public final @Nullable Instant time;

  public final String headline;
  Level level;
  private String detail = "";
  private @Nullable ClassInfo type;
  private @Nullable String field;
  private String evidence = "";

  Finding(Kind kind, Level level, @Nullable Instant time, String headline) {
    this.kind = kind;
    this.level = level;
    this.time = time;
    this.headline = Text.printable(headline);
  }

  /** Adds to its detail. */
  Finding say(String sentences) {
    detail = (detail + " " + Text.printable(sentences)).trim();
    return this;
  }

  Finding about(ClassInfo type) {
    this.type = type;
    return this;
  }

  Finding showing(@Nullable String field, String evidence) {
    this.field = field;
    this.evidence = evidence;
    return this;
  }

  Finding showing(LeakTrace trace) {
    return showing(trace.field().orElse(null), trace.toString());
  }

  Finding over(String why) {
    level = Level.OVER;
    return say(why);
  }

  public Level level() {
    return level;
  }

  public String detail() {
    return detail;
  }

  /** The field to look at first, as the application has named it. */
  public @Nullable String field() {
    return field;
  }

  /** A trace or stacks, on several lines; empty if there are none. */
  public String evidence() {
    return evidence;
  }

  /** As a sentence names a field or a root. */
  static String shortName(String holder, boolean isField) {
    return isField ? ClassNames.withoutPackage(holder) : holder;
  }

  Map<String, @Nullable Object> view() {
    return object(
        "level", level,
        "kind", kind,
        "time", time,
        "headline", headline,
        "detail", detail,
        "class", type == null ? null : SnapshotViews.type(type),
        "field", field,
        "evidence", evidence);
  }
}
