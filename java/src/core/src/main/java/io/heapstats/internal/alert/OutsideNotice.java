package io.heapstats.internal.alert;

import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.OutsidePart;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Words an alert of growth outside the heap. */
public final class OutsideNotice {
  private OutsideNotice() {}

  /**
   * The notice for a part that has risen.
   *
   * @param start the reading at which the rise began
   * @param holder that of the direct buffers or of the classes, if those have risen and it is known
   */
  public static Notice of(
      OutsidePart part, Rise rise, Reading start, Reading now, @Nullable Trace holder) {
    String headline =
        Text.format(
            "%s growing, outside the heap: by %s a minute, and by %s in %s, to %s.",
            subject(part),
            amount(part, rise.perMinute),
            amount(part, rise.gained),
            Text.time(rise.millis),
            amount(part, part.of(now)));
    long limit = part.limitIn(now);
    if (limit > 0) {
      String left = Text.timeToFill(limit - part.usedIn(now), rise.perMinute);
      headline += Text.format(" The limit of %s is about %s away.", Text.bytes(limit), left);
    }
    headline += part == OutsidePart.DIRECT && holder != null ? "" : cause(part, start, now);
    return Notice.of(
            AlertKind.GROWTH_OUTSIDE_HEAP, headline, holder == null ? "" : holder.toString())
        .withHolderOf(holder)
        .withRate(part == OutsidePart.THREADS ? 0 : rise.perMinute);
  }

  private static String subject(OutsidePart part) {
    switch (part) {
      case DIRECT:
        return "Direct buffers keep";
      case MAPPED:
        return "Mapped buffers keep";
      case METASPACE:
        return "Metaspace keeps";
      case THREADS:
        return "The number of threads keeps";
      case NATIVE:
        break;
    }
    return "Native memory keeps";
  }

  private static String amount(OutsidePart part, long value) {
    return part == OutsidePart.THREADS ? Text.format("%,d", value) : Text.bytes(value);
  }

  /** A sentence to append to the headline, or nothing. */
  private static String cause(OutsidePart part, Reading start, Reading now) {
    ToLongFunction<Gauge> gain = gauge -> now.or(gauge, 0) - start.or(gauge, now.or(gauge, 0));
    if (part == OutsidePart.DIRECT) {
      return " For their holder, raise heapstats.pause.limit.";
    } else if (part == OutsidePart.METASPACE) {
      return Text.format(
          " In that time the classes changed by %+,d and the loaders by %+,d.",
          gain.applyAsLong(Gauge.CLASSES), gain.applyAsLong(Gauge.LOADERS));
    } else if (part != OutsidePart.NATIVE) {
      return "";
    } else if (!now.get(Gauge.NATIVE_TRACKED).isPresent()) {
      return " It is in no buffer. -XX:NativeMemoryTracking=summary tells whether it is the JVM's"
          + " own or a library's.";
    }
    long tracked = gain.applyAsLong(Gauge.NATIVE_TRACKED) - gain.applyAsLong(Gauge.HEAP_COMMITTED);
    return " The JVM's own tracking accounts for " + Text.bytes(Math.max(0, tracked)) + " of that.";
  }
}
