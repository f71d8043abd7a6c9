package io.heapstats.internal.watch;

import io.heapstats.internal.alert.GrowthNotice;
import io.heapstats.internal.alert.Notice;
import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.recording.IncidentKind;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.trace.LeakPath;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds what keeps growing, and decides when that is worth an alert.
 *
 * <p>Snapshots are cheap, and show that some class or loader grows. Profiles then show which
 * holders do, and each of those is one finding. The classes stand in only where the profiles cannot
 * tell.
 */
public final class GrowthWatch {
  /** An episode ends after so many snapshots in which its subject has not been growing. */
  private static final int CALM_SNAPSHOTS = 12;

  /** A holder gets no alert beside one that has gained so many times as much. */
  private static final int OVERSHADOWED = 20;

  /** Nor does it beside any other, until it has gained one part in so many of the heap. */
  private static final int TELLING_PART_OF_HEAP = 500;

  private final MonitorSettings settings;
  private final HolderWatch holders;
  private final ClassGrowth classes;
  private final Alarm alarm;
  private final long maxHeap = Runtime.getRuntime().maxMemory();
  private final Rises.Finder finder = new Rises.Finder();

  /**
   * What an alert has been about, each with its count of calm snapshots. A holder is known by its
   * name, and a class or loader by its id.
   */
  private final Map<Object, Integer> episodes = new HashMap<>();

  private Rises rises = Rises.NONE;
  private boolean hasReportedDanger;
  private volatile boolean isLeaking;
  private volatile List<Growing> growing = Collections.emptyList();
  private volatile Map<HeapLoader, Long> growingLoaders = Collections.emptyMap();

  GrowthWatch(MonitorSettings settings, MonitorPauses pauses, HolderWatch holders, Alarm alarm) {
    this.settings = settings;
    this.holders = holders;
    this.alarm = alarm;
    classes = new ClassGrowth(pauses, holders);
  }

  /** Whether the episode of an alert lasts. */
  public boolean isLeaking() {
    return isLeaking;
  }

  /** Whether a holder whose path passes {@code test} has had its alert, and still grows. */
  boolean hasAlertedOf(Predicate<LeakPath> test) {
    return holders.growing().stream()
        .anyMatch(it -> episodes.containsKey(it.holder) && test.test(it.traces.get(0).path));
  }

  public List<Growing> growing() {
    return growing;
  }

  public Map<HeapLoader, Long> growingLoaders() {
    return growingLoaders;
  }

  /** Whether the snapshots show growth, even if no finding has been made of it yet. */
  boolean hasRises() {
    return !rises.isEmpty();
  }

  /**
   * Takes in one more snapshot, and a profile if one is due. Nothing comes of it until {@link
   * #judge}.
   */
  void add(Digest snapshot, long now) {
    rises = finder.add(snapshot, now);
    holders.observe(
        rises,
        () -> holders.growing().isEmpty() ? classesAreAlarming() : holdersAreAlarming(true),
        now);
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
   * Publishes what grows, and raises the alerts that are due.
   *
   * @param survivedMillis samples from before this time have been through a collection
   */
  void judge(long survivedMillis) {
    Set<Object> active = new HashSet<>(rises.byClass.keySet());
    active.addAll(rises.byLoader.keySet());
    holders.growing().forEach(it -> active.add(it.holder));
    episodes.replaceAll((subject, calm) -> active.contains(subject) ? 0 : calm + 1);
    episodes.values().removeIf(calm -> calm > CALM_SNAPSHOTS);

    boolean isAlarming = isAlarming();
    boolean isByClass = isByClass();
    growing =
        Collections.unmodifiableList(
            isByClass ? classes.of(rises, isAlarming, survivedMillis) : holders.growing());
    Map<HeapLoader, Long> rates = new LinkedHashMap<>();
    rises.loaders.forEach((loader, rise) -> rates.put(loader, rise.perMinute));
    growingLoaders = Collections.unmodifiableMap(rates);
    isLeaking = isAlarming || !episodes.isEmpty();

    // Growth that has had its alert gets no second one when it becomes dangerous, but it gets an
    // incident.
    if ((isAlarming || !hasReportedDanger) && isDangerous()) {
      hasReportedDanger = true;
      alarm.report(IncidentKind.HEAP, notices(growing, isByClass).get(0).headline);
    }
    hasReportedDanger &= isLeaking;
    if (isAlarming) {
      raise(isByClass ? growing : telling(newHolders()), isByClass);
    }
  }

  private void raise(List<Growing> news, boolean isByClass) {
    rises.byClass.keySet().forEach(id -> episodes.put(id, 0));
    rises.byLoader.keySet().forEach(id -> episodes.put(id, 0));
    news.stream().map(it -> it.holder).filter(Objects::nonNull).forEach(it -> episodes.put(it, 0));
    for (Notice notice : notices(news, isByClass)) {
      Optional.ofNullable(notice.holder).ifPresent(field -> episodes.put(field, 0));
      alarm.raise(
          notice,
          () ->
              (isByClass || notice.holder == null)
                  ? isLeaking
                  : episodes.containsKey(notice.holder));
    }
  }

  private List<Notice> notices(List<Growing> some, boolean isByClass) {
    long heapRate = rateOfHolders();
    return isByClass
        ? Collections.singletonList(GrowthNotice.ofClasses(some, rises, maxHeap))
        : Messages.map(some, it -> GrowthNotice.ofHolder(it, heapRate, rises.liveBytes, maxHeap));
  }

  /** Those that deserve an alert of their own, where {@code some} together have called for one. */
  private List<Growing> telling(List<Growing> some) {
    long most = some.get(0).rise.gained;
    long least = Math.min(most, Math.max(most / OVERSHADOWED, maxHeap / TELLING_PART_OF_HEAP));
    return some.stream().filter(it -> it.rise.gained >= least).collect(Collectors.toList());
  }

  /** Whether the profiles cannot tell what the snapshots show to grow. */
  private boolean isByClass() {
    boolean explainsLittle = holders.isAtALoss() && 2 * rateOfHolders() < rises.bytesPerMinute();
    return hasRises() && (explainsLittle || (holders.isBehind() && holders.growing().isEmpty()));
  }

  private long rateOfHolders() {
    return holders.growing().stream().mapToLong(it -> it.rise.perMinute).sum();
  }

  private boolean isAlarming() {
    return isByClass() ? classesAreAlarming() : holdersAreAlarming(holders.isBehind());
  }

  /** {@code byEstimate} credits them with what the snapshots have seen since the last profile. */
  private boolean holdersAreAlarming(boolean byEstimate) {
    List<Growing> news = newHolders();
    long unseen = byEstimate && news.size() == holders.growing().size() ? holders.unseenBytes() : 0;
    long later = unseen >= Ledger.LEAST_GAIN ? holders.unseenMillis() : 0;
    long lasting = lastingGain(Messages.map(news, it -> it.rise), later);
    return !news.isEmpty() && isAlarming(lasting > 0 ? lasting + unseen : 0, roomOf(news) + unseen);
  }

  private boolean isDangerous() {
    boolean classesAre =
        isNear(roomOf(rises.byClass.keySet())) || isNear(roomOf(rises.byLoader.keySet()));
    return isByClass()
        ? classesAre
        : !holders.growing().isEmpty()
            && (isNear(roomOf(holders.growing())) || (holders.isBehind() && classesAre));
  }

  private List<Growing> newHolders() {
    return holders.growing().stream()
        .filter(it -> !episodes.containsKey(it.holder))
        .collect(Collectors.toList());
  }

  private boolean classesAreAlarming() {
    return Stream.of(rises.byClass, rises.byLoader)
        .map(HashMap::new)
        .anyMatch(
            news -> {
              news.keySet().removeAll(episodes.keySet());
              return isAlarming(lastingGain(news.values(), 0), roomOf(news.keySet()));
            });
  }

  /**
   * A cache that is filling looks just like a leak, so the alert waits for as long as is safe: for
   * the growth period, or until the growth has used up most of the room that there was.
   */
  private boolean isAlarming(long lastingGain, long room) {
    return lastingGain >= maxHeap / 50 || isNear(room);
  }

  /** The gain of those that will have lasted for the growth period so many milliseconds later. */
  private long lastingGain(Collection<Rise> some, long later) {
    return some.stream()
        .filter(it -> it.millis + later >= settings.growthPeriodMillis)
        .mapToLong(it -> it.gained)
        .sum();
  }

  private boolean isNear(long room) {
    return Danger.isNear(room, rises.liveBytes, maxHeap);
  }

  private long roomOf(Set<Long> ids) {
    return ids.stream().mapToLong(id -> rises.room.getOrDefault(id, 0L)).sum();
  }

  /** The snapshots know whether a holder's main class is an array that doubles. */
  private long roomOf(List<Growing> some) {
    long room = 0;
    for (Growing growth : some) {
      long id = growth.classes.get(0).type.id;
      Rise ofClass = rises.byClass.get(id);
      long times = ofClass == null ? 1 : rises.room.getOrDefault(id, 0L) / ofClass.gained;
      room += Math.max(1, times) * growth.rise.gained;
    }
    return room;
  }
}
