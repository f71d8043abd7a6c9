package io.heapstats;

import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Rise;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Alerts when something comes near its limit, and records a provisional incident, as a JVM that is
 * killed gets no chance later.
 */
final class LimitWatch {
  /** An episode ends this far below its threshold. */
  private static final double HYSTERESIS = 0.9;

  private static final long CONTAINER_HORIZON = TimeUnit.HOURS.toMinutes(6);

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Set<Alert.Kind> episodes = EnumSet.noneOf(Alert.Kind.class);

  LimitWatch(MonitorSettings settings, MonitorPauses pauses, Alarm alarm) {
    this.settings = settings;
    this.pauses = pauses;
    this.alarm = alarm;
  }

  /** Whether an episode begins. */
  private boolean crosses(Alert.Kind kind, long used, long limit, double threshold) {
    if (used < HYSTERESIS * threshold * limit) {
      episodes.remove(kind);
    }
    return limit > 0 && used >= threshold * limit && episodes.add(kind);
  }

  /** Whether {@link #checkHeap} or {@link #checkClasses} would raise an alert for this snapshot. */
  boolean isAboutToAlarm(Digest snapshot) {
    long top = snapshot.head.classes().get(0).bytes();
    return isAboutToAlarm(snapshot.head.totalBytes())
        || (top >= settings.classThreshold * maxHeap && !episodes.contains(Alert.Kind.CLASS_SHARE));
  }

  boolean isAboutToAlarm(long live) {
    return live >= settings.heapThreshold * maxHeap
        && !episodes.contains(Alert.Kind.HEAP_THRESHOLD);
  }

  void checkHeap(long live) {
    if (crosses(Alert.Kind.HEAP_THRESHOLD, live, maxHeap, settings.heapThreshold)) {
      String message = "The heap is " + fullness(live, maxHeap);
      alarm.report(Incident.Kind.HEAP, message, () -> pauses.graph(Need.URGENT));
      HeapGraph graph = pauses.graph(Need.URGENT);
      alarm.raise(Alert.Kind.HEAP_THRESHOLD, message + first(graph, live, HeapGraph::suspects));
    }
  }

  void checkClasses(HeapSnapshot snapshot) {
    ClassStats top = snapshot.classes().get(0);
    if (crosses(Alert.Kind.CLASS_SHARE, top.bytes(), maxHeap, settings.classThreshold)) {
      String message =
          Text.format(
              "%s takes %s of the heap: %s in %s.",
              top.info(),
              Text.percent(top.bytes(), maxHeap),
              Text.bytes(top.bytes()),
              Text.count(top.instances(), "instance"));
      alarm.raise(
          Alert.Kind.CLASS_SHARE,
          message
              + first(pauses.graph(Need.URGENT), top.bytes(), graph -> graph.pathsTo(top.info())));
    }
  }

  void checkMetaspace(Figures now) {
    long used = now.or(Figure.METASPACE_COMMITTED, 0);
    long max = now.or(Figure.METASPACE_MAX, 0);
    if (crosses(Alert.Kind.METASPACE_THRESHOLD, used, max, settings.metaspaceThreshold)) {
      String message =
          Text.format(
              "Metaspace is %s It has %s.",
              fullness(used, max), Text.count(now.or(Figure.CLASSES, 0), "class"));
      alarm.report(Incident.Kind.METASPACE, message);
      alarm.raise(Alert.Kind.METASPACE_THRESHOLD, message);
    }
  }

  /** Many containers are nearly full by design, so its use must be rising too. */
  void checkContainer(Figures now, Supplier<@Nullable Rise> trend) {
    long used = now.or(Figure.CONTAINER_USED, 0);
    long limit = now.or(Figure.CONTAINER_LIMIT, 0);
    if (!crosses(Alert.Kind.CONTAINER_LIMIT, used, limit, settings.containerThreshold)) {
      return;
    }
    Rise rise = trend.get();
    if (rise == null || (limit - used) / rise.perMinute > CONTAINER_HORIZON) {
      episodes.remove(Alert.Kind.CONTAINER_LIMIT);
      return;
    }
    String message =
        Text.format(
            "The container is %s At %s a minute, the kernel kills it in about %s. This JVM has %s"
                + " resident, and %s committed for its heap.",
            fullness(used, limit),
            Text.bytes(rise.perMinute),
            GrowthMessage.timeLeft(limit - used, rise.perMinute),
            Text.bytes(now.or(Figure.RESIDENT, 0)),
            Text.bytes(now.or(Figure.HEAP_COMMITTED, 0)));
    alarm.report(Incident.Kind.NATIVE_MEMORY, message);
    alarm.raise(Alert.Kind.CONTAINER_LIMIT, message);
  }

  private static String fullness(long used, long limit) {
    return Text.format(
        "%s full: %s of %s.", Text.percent(used, limit), Text.bytes(used), Text.bytes(limit));
  }

  /** The first answer about these {@code bytes} as a paragraph, if there is one. */
  private static String first(
      @Nullable HeapGraph graph, long bytes, Function<HeapGraph, List<?>> question) {
    if (graph == null) {
      return "";
    }
    if (graph.totalBytes() < bytes / 2) {
      // A trace would blame whatever is left.
      return "\n\nThere is no trace, as most of it was released a moment later.";
    }
    try {
      return question.apply(graph).stream().findFirst().map(it -> "\n\n" + it).orElse("");
    } catch (HeapStatsException noMemory) {
      return "\n\nThere is no trace. " + noMemory.getMessage();
    }
  }
}
