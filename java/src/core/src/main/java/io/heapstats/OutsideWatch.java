package io.heapstats;

import io.heapstats.internal.NativeGraph;
import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Rise;
import io.heapstats.internal.monitor.Timeline;
import java.nio.MappedByteBuffer;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the figures over time, and alerts when something outside the heap keeps growing. */
final class OutsideWatch {
  private static final int MOMENTS = 128;
  private static final long MB = 1 << 20;

  /** An episode ends after so many readings with no growth. */
  private static final int CALM_READINGS = 600;

  private enum Part {
    DIRECT("Direct buffers keep", Figure.DIRECT_BYTES, Figure.DIRECT_MAX, 64 * MB),
    MAPPED("Mapped buffers keep", Figure.MAPPED_BYTES, null, 4096 * MB),
    METASPACE("Metaspace keeps", Figure.METASPACE_USED, Figure.METASPACE_MAX, 64 * MB),
    THREADS("The number of threads keeps", Figure.THREADS, null, 500),
    /** What none of the others explains. */
    NATIVE("Native memory keeps", Figure.RESIDENT, Figure.CONTAINER_LIMIT, 256 * MB);

    final String subject;
    final Figure figure;
    final @Nullable Figure limit;

    /** The least gain over the growth period that is worth an alert. */
    final long notable;

    Part(String subject, Figure figure, @Nullable Figure limit, long notable) {
      this.subject = subject;
      this.figure = figure;
      this.limit = limit;
      this.notable = notable;
    }

    long of(Figures figures) {
      long others =
          this != NATIVE
              ? 0
              : Stream.of(
                      Figure.HEAP_COMMITTED,
                      Figure.METASPACE_COMMITTED,
                      Figure.DIRECT_BYTES,
                      Figure.MAPPED_BYTES)
                  .mapToLong(it -> figures.or(it, 0))
                  .sum();
      return Math.max(0, figures.or(figure, 0) - others);
    }

    String amount(long value) {
      return this == THREADS ? Text.format("%,d", value) : Text.bytes(value);
    }
  }

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final Timeline<Figures> timeline = new Timeline<>(MOMENTS);
  private final Map<Part, Integer> episodes = new EnumMap<>(Part.class);
  private volatile List<Figures> history = Collections.emptyList();

  /** A gain of direct buffers that proved to be garbage. */
  private long clearedGain;

  OutsideWatch(MonitorSettings settings, MonitorPauses pauses, Alarm alarm) {
    this.settings = settings;
    this.pauses = pauses;
    this.alarm = alarm;
  }

  List<Figures> history() {
    return history;
  }

  @Nullable Rise rise(ToLongFunction<Figures> measure, long leastGain) {
    return Rise.in(timeline.times(), history.stream().mapToLong(measure).toArray(), leastGain);
  }

  void add(Figures now, long millis) {
    timeline.add(millis, now);
    history = timeline.entries();
    for (Part part : Part.values()) {
      Rise rise = rise(part::of, part.notable / 64);
      episodes.computeIfPresent(part, (key, calm) -> rise != null ? 0 : calm + 1);
      episodes.remove(part, CALM_READINGS);
      if (rise != null && !episodes.containsKey(part)) {
        judge(part, rise, now);
      }
    }
  }

  private void judge(Part part, Rise rise, Figures now) {
    long limit = part.limit == null ? 0 : now.or(part.limit, 0);
    long used = part == Part.NATIVE ? now.or(Figure.CONTAINER_USED, 0) : part.of(now);
    boolean isDangerous =
        limit > 0
            && GrowthWatch.isDangerous(rise.gained, used, limit)
            && (part != Part.NATIVE || rise.gained >= limit / 4);
    if (!isDangerous && (rise.millis < settings.growthPeriodMillis || rise.gained < part.notable)) {
      return;
    }
    Figures start = history.get(rise.start);
    String cause =
        part == Part.DIRECT ? holderOfBuffers(rise, start, now) : cause(part, start, now);
    if (cause == null) {
      return;
    }
    episodes.put(part, 0);
    String message =
        Text.format(
            "%s growing, outside the heap: by %s a minute, and by %s in %s, to %s.",
            part.subject,
            part.amount(rise.perMinute),
            part.amount(rise.gained),
            Text.time(rise.millis),
            part.amount(part.of(now)));
    if (limit > 0) {
      String left = GrowthMessage.timeLeft(limit - used, rise.perMinute);
      message += Text.format(" The limit of %s is about %s away.", Text.bytes(limit), left);
    }
    alarm.raise(Alert.Kind.GROWTH_OUTSIDE_HEAP, message + cause);
    if (isDangerous) {
      Incident.Kind kind =
          part == Part.METASPACE ? Incident.Kind.METASPACE : Incident.Kind.NATIVE_MEMORY;
      alarm.report(kind, message + cause);
    }
  }

  private static String cause(Part part, Figures start, Figures now) {
    ToLongFunction<Figure> gain = figure -> now.or(figure, 0) - start.or(figure, now.or(figure, 0));
    if (part == Part.METASPACE) {
      return Text.format(
          " In that time the classes changed by %+,d and the loaders by %+,d.",
          gain.applyAsLong(Figure.CLASSES), gain.applyAsLong(Figure.LOADERS));
    } else if (part != Part.NATIVE) {
      return "";
    } else if (!now.get(Figure.NATIVE_TRACKED).isPresent()) {
      return " It is in no buffer. -XX:NativeMemoryTracking=summary tells whether it is the JVM's"
          + " own or a library's.";
    }
    long tracked =
        gain.applyAsLong(Figure.NATIVE_TRACKED) - gain.applyAsLong(Figure.HEAP_COMMITTED);
    return " The JVM's own tracking accounts for " + Text.bytes(Math.max(0, tracked)) + " of that.";
  }

  /**
   * Dropped buffers pile up too, until a collection. Null if these are such, or nobody can tell.
   */
  private @Nullable String holderOfBuffers(Rise rise, Figures start, Figures now) {
    clearedGain = Math.min(clearedGain, rise.gained);
    if (rise.gained < 1.25 * clearedGain) {
      return null;
    }
    long half = (now.or(Figure.DIRECT_BUFFERS, 0) - start.or(Figure.DIRECT_BUFFERS, 0)) / 2;
    HeapGraph graph = pauses.graph(Need.URGENT);
    if (graph != null) {
      List<LeakTrace> paths = graph.paths(NativeGraph.SUBTYPES, MappedByteBuffer.class);
      if (paths.stream().mapToLong(LeakTrace::count).sum() > half) {
        return "\n\n" + paths.get(0);
      }
    } else {
      HeapSnapshot snapshot = pauses.wholeSnapshot(false, Need.URGENT);
      if (snapshot == null || snapshot.instancesOfSubtypes(MappedByteBuffer.class) > half) {
        return snapshot == null ? null : " For their holder, raise heapstats.pause.limit.";
      }
    }
    clearedGain = rise.gained;
    return null;
  }
}
