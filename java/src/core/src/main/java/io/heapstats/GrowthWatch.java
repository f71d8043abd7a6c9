package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Rise;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.SiteRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the classes and loaders that keep growing, and decides when that is worth an alert. */
final class GrowthWatch {
  /** The share of a limit that an alert is to come before. */
  static final double TOO_LATE = 0.8;

  private static final int EXPLAINED = 5;

  /** Only so many classes get allocation sites, as each takes some kilobytes of the Java heap. */
  private static final int WITH_SITES = 24;

  /** An episode ends after so many snapshots in which its class has not been growing. */
  private static final int CALM_SNAPSHOTS = 12;

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Rises.Finder finder = new Rises.Finder();
  private final Map<Long, Holders> holders = new HashMap<>();

  /** The classes and loaders that an alert has named, each with its count of calm snapshots. */
  private final Map<Long, Integer> episodes = new HashMap<>();

  private Rises rises = Rises.NONE;
  private long gainedAtLastLook;
  private boolean hasReportedDanger;
  private volatile boolean isLeaking;
  private volatile List<Growth> growing = Collections.emptyList();
  private volatile Map<LoaderInfo, Long> growingLoaders = Collections.emptyMap();

  GrowthWatch(MonitorSettings settings, MonitorPauses pauses, Alarm alarm) {
    this.settings = settings;
    this.pauses = pauses;
    this.alarm = alarm;
  }

  /** Whether the episode of an alert lasts. */
  boolean isLeaking() {
    return isLeaking;
  }

  List<Growth> growing() {
    return growing;
  }

  Map<LoaderInfo, Long> growingLoaders() {
    return growingLoaders;
  }

  /** Takes in one more snapshot. Nothing comes of it until {@link #judge}. */
  void add(Digest snapshot, long now) {
    rises = finder.add(snapshot, now);
  }

  /** See {@link Rises.Finder#lowerTo}. */
  void lowerTo(Digest strong) {
    rises = finder.lowerTo(strong);
  }

  /** Whether {@link #judge} would raise an alert or record an incident. */
  boolean isAboutToAlarm() {
    return isAlarming() || (!hasReportedDanger && isDangerous());
  }

  /**
   * Publishes what grows, and raises an alert if one is due.
   *
   * @param survivedMillis samples from before this time have been through a collection
   */
  void judge(long survivedMillis) {
    Map<Long, Rise> byClass = rises.byClass;
    Map<Long, Rise> byLoader = rises.byLoader;
    episodes.replaceAll(
        (id, calm) -> byClass.containsKey(id) || byLoader.containsKey(id) ? 0 : calm + 1);
    episodes.values().removeIf(calm -> calm > CALM_SNAPSHOTS);
    holders.keySet().removeIf(id -> !byClass.containsKey(id) && !episodes.containsKey(id));

    long live = rises.liveBytes;
    boolean isAlarming = isAlarming();
    // Growth that had its alert early becomes dangerous with no second one.
    if ((isAlarming || !hasReportedDanger) && isDangerous()) {
      hasReportedDanger = true;
      String headline = GrowthMessage.headline(byClass.values(), byLoader.values(), live, maxHeap);
      alarm.report(Incident.Kind.HEAP, headline, () -> pauses.graph(Need.URGENT));
    }
    long gained = byClass.values().stream().mapToLong(rise -> rise.gained).sum();
    // It fades, so that growth that comes and goes gets few looks.
    gainedAtLastLook -= Math.max(0, gainedAtLastLook - gained) / CALM_SNAPSHOTS;
    if ((isAlarming || gained > 3 * gainedAtLastLook)
        && look(rises.classes, isAlarming ? Need.URGENT : Need.OPTIONAL)) {
      gainedAtLastLook = gained;
    }
    publish(survivedMillis);
    isLeaking = isAlarming || !episodes.isEmpty();
    hasReportedDanger &= isLeaking;
    if (isAlarming) {
      byClass.keySet().forEach(id -> episodes.put(id, 0));
      byLoader.keySet().forEach(id -> episodes.put(id, 0));
      alarm.raise(Alert.Kind.GROWTH, GrowthMessage.of(growing, rises.loaders, live, maxHeap));
    }
  }

  private boolean isAlarming() {
    return isAlarming(news(rises.byClass)) || isAlarming(news(rises.byLoader));
  }

  private boolean isDangerous() {
    return isDangerous(rises.byClass) || isDangerous(rises.byLoader);
  }

  private Map<Long, Rise> news(Map<Long, Rise> rises) {
    Map<Long, Rise> news = new HashMap<>(rises);
    news.keySet().removeAll(episodes.keySet());
    return news;
  }

  /**
   * A cache that is filling looks just like a leak, so the alert waits for as long as is safe: for
   * the growth period, or until the growth has used up most of the room that there was.
   */
  private boolean isAlarming(Map<Long, Rise> some) {
    long lasting = 0;
    for (Rise rise : some.values()) {
      lasting += rise.millis >= settings.growthPeriodMillis ? rise.gained : 0;
    }
    return lasting >= maxHeap / 50 || isDangerous(some);
  }

  private boolean isDangerous(Map<Long, Rise> some) {
    long gained = some.keySet().stream().mapToLong(id -> rises.room.getOrDefault(id, 0L)).sum();
    return isDangerous(gained, rises.liveBytes, maxHeap);
  }

  /** Whether {@code gained} is three fifths of the room that there was below {@link #TOO_LATE}. */
  static boolean isDangerous(long gained, long used, long limit) {
    return gained >= limit / 50 && gained >= 1.5 * (TOO_LATE * limit - used);
  }

  /** Finds the holders of the largest gains, and of the application's own. False if it may not. */
  private boolean look(Map<ClassInfo, Rise> rises, Need need) {
    Set<ClassInfo> chosen = new LinkedHashSet<>();
    rises.keySet().stream().limit(EXPLAINED).forEach(chosen::add);
    rises.keySet().stream()
        .filter(it -> ClassNames.isApplications(it.displayName()))
        .limit(2)
        .forEach(chosen::add);
    if (chosen.isEmpty()) {
      return false;
    }
    HeapGraph graph = pauses.graph(need);
    if (graph != null && graph.totalBytes() < this.rises.liveBytes / 2) {
      // Most of the heap has been released since the snapshot, so a trace would blame what is left.
      return false;
    } else if (graph != null) {
      try {
        rises.forEach(
            (type, rise) -> {
              if (chosen.contains(type)) {
                holders.put(
                    type.id(), Holders.among(graph.pathsTo(type), rise.gained, holdersOf(type)));
              }
            });
        return true;
      } catch (HeapStatsException noMemory) {
        NativeMonitor.log(false, "The monitor goes without traces. " + noMemory.getMessage());
      }
    }
    HeapSnapshot snapshot = pauses.wholeSnapshot(true, need);
    if (snapshot != null) {
      List<ReferenceStats> references = snapshot.references();
      Set<Long> ids = rises.keySet().stream().map(ClassInfo::id).collect(Collectors.toSet());
      // An earlier trace says more.
      chosen.removeIf(type -> !holdersOf(type).traces.isEmpty());
      chosen.forEach(type -> holders.put(type.id(), Holders.byClass(type, references, ids)));
    }
    return snapshot != null;
  }

  private Holders holdersOf(ClassInfo type) {
    return holders.getOrDefault(type.id(), Holders.UNKNOWN);
  }

  private void publish(long survivedMillis) {
    List<Growth> all = new ArrayList<>();
    rises.classes.forEach(
        (type, rise) -> {
          List<AllocationSite> sites =
              all.size() < WITH_SITES
                  ? sites(type, rises.takenMillis - rise.millis, survivedMillis)
                  : Collections.emptyList();
          all.add(new Growth(type, rise, holdersOf(type), sites));
        });
    Map<LoaderInfo, Long> rates = new LinkedHashMap<>();
    rises.loaders.forEach((loader, rise) -> rates.put(loader, rise.perMinute));
    growing = Collections.unmodifiableList(all);
    growingLoaders = Collections.unmodifiableMap(rates);
  }

  private static List<AllocationSite> sites(ClassInfo type, long from, long survivedMillis) {
    Message message =
        Messages.of(NativeMonitor.sites(new long[] {type.id()}, from, survivedMillis));
    List<AllocationSite> sites = new ArrayList<>();
    for (int i = 0; i < message.sitesLength() && sites.size() < EXPLAINED; i++) {
      SiteRow row = message.sites(i);
      List<String> frames = Messages.list(row.framesLength(), row::frames);
      if (frames.stream().noneMatch(frame -> frame.startsWith("io.heapstats."))) {
        sites.add(new AllocationSite(frames, row.bytes(), row.samples()));
      }
    }
    return sites;
  }
}
