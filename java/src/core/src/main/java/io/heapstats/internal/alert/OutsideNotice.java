package io.heapstats.internal.alert;

import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.OutsidePart;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Words an alert of growth outside the heap. */
public final class OutsideNotice {
  private static final String NO_HOLDER = " For their holder, raise heapstats.pause.limit.";

  private final OutsidePart part;
  private final Rise rise;
  private final Reading start;
  private final Reading now;

  /** {@code start} is the reading at which the rise began. */
  public OutsideNotice(OutsidePart part, Rise rise, Reading start, Reading now) {
    this.part = part;
    this.rise = rise;
    this.start = start;
    this.now = now;
  }

  /** {@code holder} is the path to the most buffers in a graph, which has counted them. */
  public Notice ofCountedBuffers(Trace holder) {
    String headline =
        Text.format(
            "This path leads to %s. The JVM has %,d in all, with %s outside the heap:",
            Text.count(holder.count, "direct buffer"),
            now.or(Gauge.DIRECT_BUFFERS, 0),
            Text.bytes(part.of(now)));
    return ofBuffers(holder.withHeadline(headline));
  }

  public Notice ofBuffers(@Nullable Trace holder) {
    return notice(holder == null ? NO_HOLDER : heldBy(holder), holder);
  }

  public Notice ofClasses(@Nullable Trace holder) {
    return notice(
        Text.format(
            " In that time the classes changed by %+,d and the loaders by %+,d.",
            gain(Gauge.CLASSES), gain(Gauge.LOADERS)),
        holder);
  }

  /** {@code crowd} is the most frequent kind of thread, in words. */
  public Notice ofThreads(String crowd) {
    String withIt = Text.format(" The threads have grown with it, by %,d.", gain(Gauge.THREADS));
    return notice((part == OutsidePart.THREADS ? "" : withIt) + " There are " + crowd + ".", null);
  }

  public Notice ofOwners(@Nullable Owners owners) {
    if (owners == null) {
      return notice(tracking(), null);
    }
    double perSecond = 1000.0 * owners.gained / owners.millis;
    String cause =
        Text.format(
            " The instances of %s grow with it, by %s.",
            owners.className,
            perSecond >= 1
                ? Text.format("%,.0f a second", perSecond)
                : Text.format("%,.1f a minute", 60 * perSecond));
    if (owners.state == Owners.State.CACHED && owners.holder != null) {
      String headline =
          Text.format(
              "This path leads to %s, which may have gained %s outside the heap:",
              Text.count(owners.holder.count, "direct buffer"), Text.bytes(rise.gained));
      return notice(cause + heldBy(owners.holder), owners.holder.withHeadline(headline))
          .withClass(owners.className);
    }
    if (owners.state == Owners.State.DROPPED) {
      cause += " Nothing holds them, but their memory stays until they are cleaned up.";
    } else {
      cause += owners.holder == null ? NO_HOLDER : heldBy(owners.holder);
    }
    cause +=
        owners.state == Owners.State.GUESSED
            ? tracking()
            : " Call end() or close() on each when it is done with.";
    String headline = "They take few bytes on the heap, and are held like this:";
    Trace holder =
        owners.holder == null || owners.state == Owners.State.GUESSED
            ? owners.holder
            : owners.holder.withHeadline(headline);
    return notice(cause, holder).withClass(owners.className);
  }

  private static String heldBy(Trace holder) {
    return holder
        .path
        .field()
        .map(it -> " " + ClassNames.withoutPackage(it) + " holds them.")
        .orElse("");
  }

  /** {@code cause} goes on from the headline. */
  private Notice notice(String cause, @Nullable Trace holder) {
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
    return Notice.of(
            AlertKind.GROWTH_OUTSIDE_HEAP,
            headline + cause,
            holder == null ? "" : holder.toString())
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

  private long gain(Gauge gauge) {
    return now.or(gauge, 0) - start.or(gauge, now.or(gauge, 0));
  }

  /** What the JVM's own tracking of native memory says, or how to have that. */
  private String tracking() {
    if (!now.get(Gauge.NATIVE_TRACKED).isPresent()) {
      return " It is in no buffer. -XX:NativeMemoryTracking=summary tells whether it is the JVM's"
          + " own or a library's.";
    }
    long tracked = gain(Gauge.NATIVE_TRACKED) - gain(Gauge.HEAP_COMMITTED);
    return " The JVM's own tracking accounts for " + Text.bytes(Math.max(0, tracked)) + " of that.";
  }
}
