package io.heapstats.internal.watch;

import io.heapstats.internal.alert.AlertKind;
import io.heapstats.internal.alert.Blame;
import io.heapstats.internal.alert.LimitNotice;
import io.heapstats.internal.alert.Notice;
import io.heapstats.internal.figures.Gauge;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Culprits;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Alerts when something comes near its limit, and records a provisional incident, as a JVM that is
 * killed gets no chance later.
 */
final class LimitWatch {
  /**
   * An alert comes once for each episode, which ends when the use has fallen to this share of the
   * threshold.
   */
  private static final double HYSTERESIS = 0.9;

  private static final long CONTAINER_HORIZON = TimeUnit.HOURS.toMinutes(6);

  private final MonitorSettings settings;
  private final HolderWatch holders;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Set<AlertKind> episodes = EnumSet.noneOf(AlertKind.class);

  LimitWatch(MonitorSettings settings, HolderWatch holders, Alarm alarm) {
    this.settings = settings;
    this.holders = holders;
    this.alarm = alarm;
  }

  /** Whether the use has just crossed its threshold, so that an episode begins. */
  private boolean crosses(AlertKind kind, long used, long limit, double threshold) {
    if (used < HYSTERESIS * threshold * limit) {
      episodes.remove(kind);
    }
    return limit > 0 && used >= threshold * limit && episodes.add(kind);
  }

  private void raise(Notice notice) {
    alarm.raise(notice, () -> episodes.contains(notice.kind));
  }

  /** Whether {@link #checkHeap} or {@link #checkClasses} would raise an alert for this snapshot. */
  boolean isAboutToAlarm(Digest snapshot) {
    long top = snapshot.head.classes().get(0).bytes;
    return isAboutToAlarm(snapshot.head.totalBytes())
        || (top >= settings.classThreshold * maxHeap && !episodes.contains(AlertKind.CLASS_SHARE));
  }

  boolean isAboutToAlarm(long live) {
    return live >= settings.heapThreshold * maxHeap && !episodes.contains(AlertKind.HEAP_THRESHOLD);
  }

  void checkHeap(long live) {
    if (crosses(AlertKind.HEAP_THRESHOLD, live, maxHeap, settings.heapThreshold)) {
      String headline = LimitNotice.heap(live, maxHeap, Blame.NONE).headline;
      alarm.report(IncidentKind.HEAP, headline, holders::refresh);
      raise(LimitNotice.heap(live, maxHeap, holders.blame(live, Culprits::ofHeap)));
    }
  }

  void checkClasses(SnapshotContent snapshot) {
    ClassCount top = snapshot.classes().get(0);
    if (crosses(AlertKind.CLASS_SHARE, top.bytes, maxHeap, settings.classThreshold)) {
      Blame blame = holders.blame(top.bytes, culprits -> culprits.ofClass(top.type));
      raise(LimitNotice.classShare(top, maxHeap, blame));
    }
  }

  void checkMetaspace(Reading now) {
    long used = now.or(Gauge.METASPACE_COMMITTED, 0);
    long max = now.or(Gauge.METASPACE_MAX, 0);
    if (crosses(AlertKind.METASPACE_THRESHOLD, used, max, settings.metaspaceThreshold)) {
      long classes = now.or(Gauge.CLASSES, 0);
      String headline = LimitNotice.metaspace(used, max, classes, Blame.NONE).headline;
      alarm.report(IncidentKind.METASPACE, headline, holders::refresh);
      raise(LimitNotice.metaspace(used, max, classes, holders.blame(0, Culprits::ofLoadedClasses)));
    }
  }

  /** Many containers are nearly full by design, so its use must be rising too. */
  void checkContainer(Reading now, Supplier<@Nullable Rise> trend) {
    long used = now.or(Gauge.CONTAINER_USED, 0);
    long limit = now.or(Gauge.CONTAINER_LIMIT, 0);
    if (!crosses(AlertKind.CONTAINER_LIMIT, used, limit, settings.containerThreshold)) {
      return;
    }
    Rise rise = trend.get();
    if (rise == null || (limit - used) / rise.perMinute > CONTAINER_HORIZON) {
      episodes.remove(AlertKind.CONTAINER_LIMIT);
      return;
    }
    Notice notice = LimitNotice.container(now, rise);
    alarm.report(IncidentKind.NATIVE_MEMORY, notice.message(), holders::refresh);
    raise(notice);
  }
}
