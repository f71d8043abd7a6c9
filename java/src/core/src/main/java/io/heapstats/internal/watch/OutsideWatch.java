package io.heapstats.internal.watch;

import io.heapstats.internal.alert.Notice;
import io.heapstats.internal.alert.OutsideNotice;
import io.heapstats.internal.alert.Owners;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.OutsidePart;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Timeline;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.trace.LeakPath;
import io.heapstats.internal.trace.Threads;
import io.heapstats.internal.trace.Trace;
import java.nio.MappedByteBuffer;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Keeps the figures over time, and alerts when something outside the heap keeps growing. */
public final class OutsideWatch {
  private static final int MOMENTS = 128;
  static final String DIRECT_BUFFER = "java.nio.DirectByteBuffer";

  /** An episode ends after so many readings with no growth. */
  private static final int CALM_READINGS = 600;

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final HolderWatch holders;
  private final GrowthWatch growth;
  private final NativeOwners owners;
  private final Alarm alarm;
  private final Timeline<Reading> timeline = new Timeline<>(MOMENTS);
  private final Map<OutsidePart, Integer> episodes = new EnumMap<>(OutsidePart.class);
  private volatile List<Reading> history = Collections.emptyList();

  /** A gain of direct buffers that proved to be garbage. */
  private long clearedGain;

  OutsideWatch(
      MonitorSettings settings,
      MonitorPauses pauses,
      HolderWatch holders,
      GrowthWatch growth,
      Alarm alarm) {
    this.growth = growth;
    this.holders = holders;
    this.settings = settings;
    this.pauses = pauses;
    this.alarm = alarm;
    owners = new NativeOwners(pauses, holders);
  }

  public List<Reading> history() {
    return history;
  }

  @Nullable Rise rise(ToLongFunction<Reading> measure, long leastGain) {
    return Rise.in(timeline.times(), history.stream().mapToLong(measure).toArray(), leastGain);
  }

  void add(Reading now, long millis) {
    timeline.add(millis, now);
    history = timeline.entries();
    for (OutsidePart part : OutsidePart.values()) {
      Rise rise = rise(part::of, part.notable / 64);
      episodes.computeIfPresent(part, (key, calm) -> rise != null ? 0 : calm + 1);
      episodes.remove(part, CALM_READINGS);
      if (rise != null && !episodes.containsKey(part)) {
        judge(part, rise, now);
      }
    }
  }

  private void judge(OutsidePart part, Rise rise, Reading now) {
    long limit = part.limitIn(now);
    boolean isDangerous =
        limit > 0
            && Danger.isNear(rise.gained, part.usedIn(now), limit)
            && (part != OutsidePart.NATIVE || rise.gained >= limit / 4);
    if (!isDangerous
        && (rise.millis < settings.growthPeriodMillis
            || rise.gained < part.notable
            || isKnown(part))) {
      return;
    }
    Reading start = history.get(rise.start);
    Notice notice = noticeOf(part, rise, start, now);
    if (notice == null) {
      return;
    }
    episodes.put(part, 0);
    alarm.raise(notice, () -> episodes.containsKey(part));
    if (isDangerous) {
      alarm.report(
          part == OutsidePart.METASPACE ? IncidentKind.METASPACE : IncidentKind.NATIVE_MEMORY,
          notice.message());
    }
  }

  /** Whether an alert of growth on the heap has named its cause, so that it is the same episode. */
  private boolean isKnown(OutsidePart part) {
    return part == OutsidePart.METASPACE
        ? growth.hasAlertedOf(LeakPath::isOfLoaders)
        : part == OutsidePart.THREADS && growth.hasAlertedOf(LeakPath::isOfThreads);
  }

  /** Null if there is nothing to alert of after all. */
  private @Nullable Notice noticeOf(OutsidePart part, Rise rise, Reading start, Reading now) {
    OutsideNotice words = new OutsideNotice(part, rise, start, now);
    switch (part) {
      case DIRECT:
        return ofBuffers(words, rise, start, now);
      case METASPACE:
        holders.refresh();
        return words.ofClasses(
            holders.culprits().ofLoadedClasses().map(it -> it.trace).orElse(null));
      case THREADS:
        return words.ofThreads(Threads.largestCrowd());
      case MAPPED:
        return words.ofBuffers(holders.gainerOfInstances(DIRECT_BUFFER).orElse(null));
      case NATIVE:
        break;
    }
    long buffers = now.or(Gauge.DIRECT_BUFFERS, 0) - start.or(Gauge.DIRECT_BUFFERS, 0);
    Optional<Owners> found = owners.during(rise, Math.max(0, buffers));
    long threads = now.or(Gauge.THREADS, 0) - start.or(Gauge.THREADS, 0);
    boolean isOfThreads =
        threads >= NativeOwners.LEAST_GAINED
            && found.map(it -> it.isOutweighedBy(threads)).orElse(true);
    return isOfThreads
        ? words.ofThreads(Threads.largestCrowd())
        : words.ofOwners(found.orElse(null));
  }

  /**
   * Direct buffers that the application has dropped pile up too, until a collection frees them. So
   * this is null unless the buffers are proved to be alive.
   */
  private @Nullable Notice ofBuffers(OutsideNotice words, Rise rise, Reading start, Reading now) {
    clearedGain = Math.min(clearedGain, rise.gained);
    if (rise.gained < 1.25 * clearedGain) {
      return null;
    }
    long half = (now.or(Gauge.DIRECT_BUFFERS, 0) - start.or(Gauge.DIRECT_BUFFERS, 0)) / 2;
    Graph graph = pauses.graph(Need.URGENT);
    if (graph != null) {
      List<Trace> paths = graph.paths(Subjects.subtypesOf(MappedByteBuffer.class));
      if (paths.stream().mapToLong(it -> it.count).sum() > half) {
        return words.ofCountedBuffers(paths.get(0));
      }
    } else {
      SnapshotContent snapshot = pauses.wholeSnapshot(false, Need.URGENT);
      if (snapshot == null) {
        return null;
      } else if (snapshot.instancesOfSubtypes(MappedByteBuffer.class) > half) {
        return words.ofBuffers(holders.gainerOfInstances(DIRECT_BUFFER).orElse(null));
      }
    }
    clearedGain = rise.gained;
    return null;
  }
}
