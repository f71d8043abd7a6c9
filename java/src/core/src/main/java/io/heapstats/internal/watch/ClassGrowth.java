package io.heapstats.internal.watch;

import io.heapstats.internal.budget.MonitorPauses;
import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.growth.ClassChain;
import io.heapstats.internal.growth.Culprits;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Rises;
import io.heapstats.internal.growth.Sampling;
import io.heapstats.internal.profile.Site;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What can be said of the classes that keep growing where no profile has found a holder that does:
 * who has gained them lately, or else which classes refer to them, and where they are allocated.
 */
final class ClassGrowth {
  /** Only so many classes get holders, and so many allocation sites, as each takes Java heap. */
  private static final int WITH_HOLDERS = 5;

  private static final int WITH_SITES = 24;
  private static final int OF_THE_APPLICATION = 2;

  /** An earlier gain is forgotten by one part in so many at each snapshot. */
  private static final int FORGETTING = 12;

  private final MonitorPauses pauses;
  private final HolderWatch holders;

  /** Each is by the ids of the classes. */
  private final Map<Long, Trace> traces = new HashMap<>();

  private final Map<Long, String> chains = new HashMap<>();
  private long gainedAtLastLook;

  ClassGrowth(MonitorPauses pauses, HolderWatch holders) {
    this.pauses = pauses;
    this.holders = holders;
  }

  /**
   * One finding for each class, most gained first.
   *
   * @param survivedMillis samples from before this time have been through a collection
   */
  List<Growing> of(Rises rises, boolean isAlarming, long survivedMillis) {
    traces.keySet().retainAll(rises.byClass.keySet());
    chains.keySet().retainAll(rises.byClass.keySet());
    // It looks for holders each time that the gain has tripled. The earlier gain is forgotten only
    // slowly, so that growth that comes and goes gets few looks.
    long gained = rises.byClass.values().stream().mapToLong(rise -> rise.gained).sum();
    gainedAtLastLook -= Math.max(0, gainedAtLastLook - gained) / FORGETTING;
    if ((isAlarming || gained > 3 * gainedAtLastLook)
        && look(rises, isAlarming ? Need.URGENT : Need.OPTIONAL)) {
      gainedAtLastLook = gained;
    }
    List<Growing> all = new ArrayList<>();
    rises.classes.forEach(
        (type, rise) -> {
          List<Site> sites =
              all.size() < WITH_SITES
                  ? Sampling.sites(type, rises.takenMillis - rise.millis, survivedMillis)
                  : Collections.emptyList();
          all.add(Growing.ofClass(type, rise, traces.get(type.id), chains.get(type.id), sites));
        });
    return all;
  }

  /** Looks for the holders of the largest gains, and of the application's own classes. */
  private boolean look(Rises rises, Need need) {
    Set<HeapClass> all = rises.classes.keySet();
    List<HeapClass> chosen =
        Stream.concat(
                all.stream().limit(WITH_HOLDERS),
                all.stream().filter(HeapClass::isApplications).limit(OF_THE_APPLICATION))
            .collect(Collectors.toList());
    // Old profiles would name what has grown before, such as a cache in its warm-up.
    Culprits culprits = holders.isBehind() ? Culprits.UNKNOWN : holders.culprits();
    traces.clear();
    chains.clear();
    chosen.forEach(type -> culprits.gainerOf(type).ifPresent(it -> traces.put(type.id, it.trace)));
    if (chosen.isEmpty() || !traces.isEmpty()) {
      return !chosen.isEmpty();
    }
    SnapshotContent snapshot = pauses.wholeSnapshot(true, need);
    if (snapshot != null) {
      List<ReferenceCount> references = snapshot.references();
      chosen.forEach(
          it -> chains.put(it.id, ClassChain.of(it, references, rises.byClass.keySet())));
    }
    return snapshot != null;
  }
}
