package io.heapstats.internal.watch;

import io.heapstats.internal.alert.GrowthNotice;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.growth.GrowingClass;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.growth.Sampling;
import io.heapstats.internal.growth.Site;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.HeapLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the classes and loaders that keep growing, and decides when that is worth an alert. */
public final class GrowthWatch {
  /** Only so many classes get allocation sites, as each takes some kilobytes of the Java heap. */
  private static final int WITH_SITES = 24;

  /** An episode ends after so many snapshots in which its class has not been growing. */
  private static final int CALM_SNAPSHOTS = 12;

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Rises.Finder finder = new Rises.Finder();
  private final HolderSearch holders;

  /** The classes and loaders that an alert has named, each with its count of calm snapshots. */
  private final Map<Long, Integer> episodes = new HashMap<>();

  private Rises rises = Rises.NONE;
  private long gainedAtLastLook;
  private boolean hasReportedDanger;
  private volatile boolean isLeaking;
  private volatile List<GrowingClass> growing = Collections.emptyList();
  private volatile Map<HeapLoader, Long> growingLoaders = Collections.emptyMap();

  GrowthWatch(MonitorSettings settings, MonitorPauses pauses, Alarm alarm) {
    this.settings = settings;
    this.pauses = pauses;
    this.alarm = alarm;
    holders = new HolderSearch(pauses);
  }

  /** Whether the episode of an alert lasts. */
  public boolean isLeaking() {
    return isLeaking;
  }

  public List<GrowingClass> growing() {
    return growing;
  }

  public Map<HeapLoader, Long> growingLoaders() {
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
    holders.forgetUnless(id -> byClass.containsKey(id) || episodes.containsKey(id));

    boolean isAlarming = isAlarming();
    // Growth that has had its alert gets no second one when it becomes dangerous, but it gets an
    // incident.
    if ((isAlarming || !hasReportedDanger) && isDangerous()) {
      hasReportedDanger = true;
      String headline = GrowthNotice.headline(rises, maxHeap);
      alarm.report(IncidentKind.HEAP, headline, () -> pauses.graph(Need.URGENT));
    }
    long gained = byClass.values().stream().mapToLong(rise -> rise.gained).sum();
    // It looks for holders each time that the gain has tripled. The earlier gain is forgotten only
    // slowly, so that growth that comes and goes gets few looks.
    gainedAtLastLook -= Math.max(0, gainedAtLastLook - gained) / CALM_SNAPSHOTS;
    if ((isAlarming || gained > 3 * gainedAtLastLook)
        && holders.look(rises, isAlarming ? Need.URGENT : Need.OPTIONAL)) {
      gainedAtLastLook = gained;
    }
    publish(survivedMillis);
    isLeaking = isAlarming || !episodes.isEmpty();
    hasReportedDanger &= isLeaking;
    if (isAlarming) {
      byClass.keySet().forEach(id -> episodes.put(id, 0));
      byLoader.keySet().forEach(id -> episodes.put(id, 0));
      alarm.raise(GrowthNotice.of(growing, rises, maxHeap));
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
    return Danger.isNear(gained, rises.liveBytes, maxHeap);
  }

  private void publish(long survivedMillis) {
    List<GrowingClass> all = new ArrayList<>();
    rises.classes.forEach(
        (type, rise) -> {
          List<Site> sites =
              all.size() < WITH_SITES
                  ? Sampling.sites(type, rises.takenMillis - rise.millis, survivedMillis)
                  : Collections.emptyList();
          all.add(new GrowingClass(type, rise, holders.of(type), sites));
        });
    Map<HeapLoader, Long> rates = new LinkedHashMap<>();
    rises.loaders.forEach((loader, rise) -> rates.put(loader, rise.perMinute));
    growing = Collections.unmodifiableList(all);
    growingLoaders = Collections.unmodifiableMap(rates);
  }
}
