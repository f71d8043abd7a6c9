package io.heapstats.web.internal;

import io.heapstats.Incident;
import io.heapstats.Scope;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.live.Totals;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Tells what grows from the snapshots and the profiles of a source, unless a monitor does. */
final class Series {
  /** A heap is full at this share of its maximum, or of what it had when it ran out. */
  private static final double FULL = 0.9;

  /**
   * A monitor stops looking before the heap is full, and some collectors cannot use all of theirs.
   */
  private static final double FULL_IF_BLIND = 0.8;

  /** Holders stand for the growth up to a full heap if they have one part in so many of it. */
  private static final int TELLING_PART = 4;

  /** A heap that has gained less than one part in so many was about as full from the start. */
  private static final int RIPPLE_PART = 20;

  final ClassSeries classes;
  private final Source source;
  private final Measure measure;

  /** What the profiles have shown, and from what. Each poll asks, and comparing them is costly. */
  private List<Growing> holders = Collections.emptyList();

  private Object holdersKey = "";
  private int judgedProfiles;

  Series(Source source, Measure measure) {
    this.source = source;
    this.measure = measure;
    classes = new ClassSeries(source, measure);
  }

  /** Classes stand in where the profiles name no holder. */
  Trend trend() {
    Optional<List<Growing>> judged = source.growing();
    NavigableMap<Long, Long> live = new TreeMap<>();
    if (judged.isPresent()) {
      Totals latest = Totals.latest();
      if (latest.bytes >= 0) {
        live.put(latest.takenAtMillis, latest.bytes);
      }
      boolean isFull = isFull(latest.bytes);
      // To the monitor, a leak that has no room left seems to have stopped.
      if (!isFull || !judged.get().isEmpty()) {
        return new Trend(
            source,
            Messages.map(judged.get(), Rising::new),
            live,
            isFull ? latest.takenAtMillis : 0,
            0);
      }
    }
    List<ClassSeries.Point> all = classes.update();
    all.removeIf(point -> point.scope == Scope.ALL);
    all.forEach(point -> live.put(point.id, point.totalBytes));
    boolean endsFull = !all.isEmpty() && isFull(all.get(all.size() - 1).totalBytes);
    List<Rising> rising = endsFull ? untilFull(all) : Collections.emptyList();
    if (!rising.isEmpty()) {
      return new Trend(source, rising, live, live.lastKey(), judgedProfiles);
    }
    rising = judged.isPresent() ? rising : goingOn(all);
    OptionalLong exhausted =
        exhaustion().map(it -> OptionalLong.of(it.snapshotMillis)).orElse(OptionalLong.empty());
    if (rising.isEmpty() && !endsFull && !source.isLive() && exhausted.isPresent()) {
      // The error has freed the memory, as it does where that was a local variable's.
      all.removeIf(point -> point.id > exhausted.getAsLong());
      rising = untilFull(all);
      return new Trend(
          source, rising, live, rising.isEmpty() ? 0 : all.get(all.size() - 1).id, judgedProfiles);
    }
    return new Trend(source, rising, live, 0, judgedProfiles);
  }

  private Optional<IncidentFacts> exhaustion() {
    return source.incidents().stream()
        .filter(it -> it.isExhaustion() && it.kind == Incident.Kind.HEAP)
        .reduce((earlier, later) -> later);
  }

  private boolean isFull(long live) {
    long max = source.maxHeap();
    // One request that is too large for any heap says nothing of how much this one takes.
    long ranOutAt = exhaustion().map(it -> it.liveBytes).filter(it -> it > max / 3).orElse(max);
    return ranOutAt > 0
        && live >= (source.blindness().isPresent() ? FULL_IF_BLIND : FULL) * ranOutAt;
  }

  private List<Rising> goingOn(List<ClassSeries.Point> all) {
    // Whether the heap grows is judged as the monitor judges it, whatever the least gain.
    long least = Math.min(measure.leastGain, Ledger.LEAST_GAIN);
    List<Rising> byClass = classes.rising(all, ledger -> ledger.rises(least, true), least);
    boolean classesGrow = !byClass.isEmpty();
    long last = all.size() < ProfileSeries.LEAST_PROFILES ? -1 : all.get(all.size() - 1).id;
    // On the page, somebody may have taken all the snapshots before the profiles.
    boolean areAlone = source.profiles().stream().allMatch(it -> last < it.id);
    List<Rising> byHolder =
        holders(
            Arrays.asList(classesGrow, last),
            it -> areAlone ? it.growing() : it.growing(classesGrow, last));
    byClass.removeIf(it -> it.rise.gained < measure.leastGain);
    return byHolder.isEmpty() ? byClass : byHolder;
  }

  private List<Rising> untilFull(List<ClassSeries.Point> all) {
    if (all.size() < ProfileSeries.LEAST_PROFILES) {
      return Collections.emptyList();
    }
    long[] totals = all.stream().mapToLong(point -> point.totalBytes).toArray();
    // A last total that is above the others may be the leak's last step, or else mere garbage.
    List<Rising> rising = untilFull(all, totals, Rise.fullFrom(totals));
    return rising.isEmpty() ? untilFull(all, totals, Rise.fullDespiteGarbageFrom(totals)) : rising;
  }

  private List<Rising> untilFull(List<ClassSeries.Point> all, long[] totals, int full) {
    long last = all.get(all.size() - 1).id;

    List<Rising> byClass =
        classes.rising(
            all, ledger -> ledger.risesUntilFull(full, measure.leastGain), measure.leastGain);
    long gained = byClass.stream().mapToLong(it -> it.rise.gained).sum();
    if (gained < all.get(all.size() - 1).totalBytes / RIPPLE_PART) {
      return Collections.emptyList();
    }
    // Profiles that end early may have seen no more than a cache's warm-up.
    long nearlyFull = all.get(all.size() - 1).totalBytes / 4 * 3;
    long began = all.get(Rise.startOfClimb(totals, full)).id;
    if (source.profiles().stream().anyMatch(it -> it.id > began && it.totalBytes >= nearlyFull)) {
      List<Rising> byHolder = holders(last, it -> it.untilFull(last));
      if (judgedProfiles > 0
          && byHolder.stream().mapToLong(it -> it.rise.gained).sum() >= gained / TELLING_PART) {
        return byHolder;
      }
    }
    nameByEarlierProfiles(byClass);
    return byClass;
  }

  /**
   * A running JVM's heap has no room for profiles by now, so what they last said stands, with its
   * time.
   */
  private void nameByEarlierProfiles(List<Rising> byClass) {
    List<KeptProfile> profiles = source.profiles();
    if (!source.isLive() || profiles.isEmpty()) {
      return;
    }
    Instant time = Instant.ofEpochMilli(profiles.get(profiles.size() - 1).id);
    for (Rising holder : holders("alone", ProfileSeries::growing)) {
      byClass.stream()
          .filter(it -> it.holders.isEmpty() && it.name.equals(holder.mainClass()))
          .forEach(it -> it.heldBy(holder.traces.get(0), time));
    }
  }

  /** {@code question} is asked again only for other profiles or other {@code arguments}. */
  private List<Rising> holders(Object arguments, Function<ProfileSeries, List<Growing>> question) {
    List<Long> ids = Messages.map(source.profiles(), it -> it.id);
    Object key = Arrays.asList(ids, arguments);
    try {
      if (measure.allowsHolders && !key.equals(holdersKey)) {
        holders = question.apply(source.profileSeries());
        holdersKey = key;
        judgedProfiles = ids.size();
      }
    } catch (Failure | Refusal noRoomOrJustThinned) {
      judgedProfiles = 0;
      holdersKey = "";
      // The verdict must come on a crowded heap too, so the last finding stands until the next try.
    }
    return holders.stream()
        .filter(it -> it.rise.gained >= measure.leastGain)
        .map(Rising::new)
        .collect(Collectors.toList());
  }
}
