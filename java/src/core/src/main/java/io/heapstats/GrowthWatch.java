package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.monitor.Ledger;
import io.heapstats.internal.monitor.MonitorSettings;
import io.heapstats.internal.monitor.PauseBudget.Need;
import io.heapstats.internal.monitor.Rise;
import io.heapstats.internal.recording.Messages;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.SiteRow;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Finds the classes and loaders that keep growing, and decides when that is worth an alert. */
final class GrowthWatch {
  /** The share of a limit that an alert is to come before. */
  static final double TOO_LATE = 0.8;

  private static final int MOMENTS = 96;
  private static final int CLASSES = 256;
  private static final int ARRAYS = 16;
  private static final int LOADERS = 32;
  private static final int EXPLAINED = 5;

  /** An episode ends after so many snapshots in which its class has not been growing. */
  private static final int CALM_SNAPSHOTS = 12;

  private final MonitorSettings settings;
  private final MonitorPauses pauses;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Ledger classes = new Ledger(MOMENTS, CLASSES);
  private final Ledger loaders = new Ledger(MOMENTS, LOADERS);

  /** In instances, of the array classes that have the most. */
  private final Ledger arrays = new Ledger(MOMENTS, ARRAYS);

  private final Map<Long, Holders> holders = new HashMap<>();

  /** The classes and loaders that an alert has named, each with its count of calm snapshots. */
  private final Map<Long, Integer> episodes = new HashMap<>();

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

  /** Its own {@code long[]}s. */
  long footprint() {
    return classes.footprint() + loaders.footprint() + arrays.footprint();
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

  /**
   * Takes in one more snapshot.
   *
   * @param ownBytes the monitor's own {@code byte[]}s, which are no growth of the application's
   * @param survivedMillis samples from before this time have been through a collection
   */
  void add(HeapSnapshot snapshot, long now, long ownBytes, long survivedMillis) {
    List<LoaderStats> own = new ArrayList<>(snapshot.loaders());
    own.removeIf(row -> row.info().id() == 0);
    addToLedgers(snapshot, own, now, ownBytes);

    Map<Long, Rise> byClass = classes.rises(Ledger.LEAST_GAIN, false);
    Map<Long, Rise> byLoader = loaders.rises(Ledger.LEAST_GAIN, false);
    Map<ClassInfo, Rise> rises =
        named(byClass, snapshot.classes(), ClassStats::info, ClassInfo::id);
    Map<LoaderInfo, Rise> loaderRises = named(byLoader, own, LoaderStats::info, LoaderInfo::id);
    episodes.replaceAll(
        (id, calm) -> byClass.containsKey(id) || byLoader.containsKey(id) ? 0 : calm + 1);
    episodes.values().removeIf(calm -> calm > CALM_SNAPSHOTS);
    holders.keySet().removeIf(id -> !byClass.containsKey(id) && !episodes.containsKey(id));

    long live = snapshot.totalBytes();
    Map<Long, Long> room = room(rises);
    byLoader.forEach((id, rise) -> room.put(id, rise.gained));
    boolean isAlarming =
        isAlarming(news(byClass), room, live) || isAlarming(news(byLoader), room, live);
    // Growth that had its alert early becomes dangerous with no second one.
    if ((isAlarming || !hasReportedDanger)
        && (isDangerous(byClass, room, live) || isDangerous(byLoader, room, live))) {
      hasReportedDanger = true;
      String headline = GrowthMessage.headline(byClass.values(), byLoader.values(), live, maxHeap);
      alarm.report(Incident.Kind.HEAP, headline, () -> pauses.graph(Need.URGENT));
    }
    long gained = byClass.values().stream().mapToLong(rise -> rise.gained).sum();
    // It fades, so that growth that comes and goes gets few looks.
    gainedAtLastLook -= Math.max(0, gainedAtLastLook - gained) / CALM_SNAPSHOTS;
    if ((isAlarming || gained > 3 * gainedAtLastLook)
        && look(rises, isAlarming ? Need.URGENT : Need.OPTIONAL)) {
      gainedAtLastLook = gained;
    }
    publish(rises, loaderRises, snapshot.takenAt().toEpochMilli(), survivedMillis);
    isLeaking = isAlarming || !episodes.isEmpty();
    hasReportedDanger &= isLeaking;
    if (isAlarming) {
      byClass.keySet().forEach(id -> episodes.put(id, 0));
      byLoader.keySet().forEach(id -> episodes.put(id, 0));
      alarm.raise(Alert.Kind.GROWTH, GrowthMessage.of(growing, loaderRises, live, maxHeap));
    }
  }

  private void addToLedgers(HeapSnapshot snapshot, List<LoaderStats> own, long now, long ownBytes) {
    long ownLongs = footprint();
    classes.add(
        now,
        snapshot.classes(),
        row -> row.info().id(),
        row ->
            row.bytes()
                - (row.name().equals("[B") ? ownBytes : row.name().equals("[J") ? ownLongs : 0));
    loaders.add(now, own, row -> row.info().id(), LoaderStats::bytes);
    List<ClassStats> rows = new ArrayList<>(snapshot.classes());
    rows.removeIf(row -> !isArray(row.info()));
    rows.sort(Comparator.comparingLong(ClassStats::instances).reversed());
    arrays.add(now, rows, row -> row.info().id(), ClassStats::instances);
  }

  private static <R, I> Map<I, Rise> named(
      Map<Long, Rise> rises, List<R> rows, Function<R, I> info, ToLongFunction<I> id) {
    Map<Long, I> infos = new HashMap<>();
    rows.stream().limit(CLASSES).map(info).forEach(it -> infos.put(id.applyAsLong(it), it));
    Map<I, Rise> named = new LinkedHashMap<>();
    rises.forEach((key, rise) -> named.put(Objects.requireNonNull(infos.get(key)), rise));
    return named;
  }

  /** By id, the room that each class's rise stands for. Only an array can double. */
  private Map<Long, Long> room(Map<ClassInfo, Rise> rises) {
    boolean hasLeaps =
        rises.entrySet().stream().anyMatch(it -> isArray(it.getKey()) && it.getValue().isInLeaps);
    Map<Long, Rise> counts = hasLeaps ? arrays.rises(1, false) : Collections.emptyMap();
    Map<Long, Long> room = new HashMap<>();
    rises.forEach(
        (type, rise) ->
            room.put(
                type.id(), isArray(type) ? rise.roomOfArrays(counts.get(type.id())) : rise.gained));
    return room;
  }

  private static boolean isArray(ClassInfo type) {
    return type.name().startsWith("[");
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
  private boolean isAlarming(Map<Long, Rise> rises, Map<Long, Long> room, long live) {
    long lasting = 0;
    for (Rise rise : rises.values()) {
      lasting += rise.millis >= settings.growthPeriodMillis ? rise.gained : 0;
    }
    return lasting >= maxHeap / 50 || isDangerous(rises, room, live);
  }

  private boolean isDangerous(Map<Long, Rise> rises, Map<Long, Long> room, long live) {
    long gained = rises.keySet().stream().mapToLong(id -> room.getOrDefault(id, 0L)).sum();
    return isDangerous(gained, live, maxHeap);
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
    if (graph != null) {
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
    HeapSnapshot snapshot = pauses.snapshot(true, need);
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

  private void publish(
      Map<ClassInfo, Rise> rises,
      Map<LoaderInfo, Rise> loaderRises,
      long takenMillis,
      long survivedMillis) {
    List<Growth> all = new ArrayList<>();
    rises.forEach(
        (type, rise) ->
            all.add(
                new Growth(
                    type,
                    rise,
                    holdersOf(type),
                    sites(type, takenMillis - rise.millis, survivedMillis))));
    Map<LoaderInfo, Long> rates = new LinkedHashMap<>();
    loaderRises.forEach((loader, rise) -> rates.put(loader, rise.perMinute));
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
