package io.heapstats.web.internal;

import io.heapstats.HeapProfile;
import io.heapstats.Incident;
import io.heapstats.Recording;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.HolderRises;
import io.heapstats.internal.growth.Ledger;
import io.heapstats.internal.growth.Rise;
import io.heapstats.internal.growth.Timeline;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.profile.Attribution;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Profiles that no running monitor judges, under the monitor's own test for growth. The page and
 * the command line both ask it, so they name the same holders.
 */
public final class ProfileSeries {
  /** Two steps tell growth from a single step. */
  public static final int LEAST_PROFILES = 3;

  /** A monitor keeps so many, so a series that is thinned alike gives what it has found. */
  private static final int JUDGED_PROFILES = ProfileHistory.CAPACITY;

  private static final long STEP_MILLIS = 60_000;

  private final List<KeptProfile> all;

  /** Thinned with age. */
  private final List<KeptProfile> profiles;

  private final long[] times;

  /** Those that an incident has added to a monitor's own. */
  private final Set<Long> ofIncidents;

  private ProfileSeries(List<KeptProfile> all, boolean isTimed, Set<Long> ofIncidents) {
    Timeline<KeptProfile> thinned = new Timeline<>(JUDGED_PROFILES);
    for (int i = 0; i < all.size(); i++) {
      thinned.add(isTimed ? all.get(i).id : i * STEP_MILLIS, all.get(i));
    }
    this.all = all;
    profiles = thinned.entries();
    times = thinned.times();
    this.ofIncidents = ofIncidents;
  }

  ProfileSeries(List<KeptProfile> all) {
    this(all, true, Collections.emptySet());
  }

  /** They are oldest first. Unless they are timed, each step counts as a minute. */
  public static ProfileSeries of(List<HeapProfile> all, boolean isTimed) {
    return new ProfileSeries(KeptProfile.of(all), isTimed, Collections.emptySet());
  }

  /** {@code run} is one run of a recording. */
  static ProfileSeries of(Recording run) {
    Set<Long> ofIncidents = new HashSet<>();
    for (Incident incident : run.incidents()) {
      incident.profile().ifPresent(it -> ofIncidents.add(it.takenAt().toEpochMilli()));
    }
    return new ProfileSeries(KeptProfile.of(run.profiles()), true, ofIncidents);
  }

  /** The holders that keep growing, most gained first, where there are no snapshots to go by. */
  public List<Growing> growing() {
    int last = profiles.size() - 1;
    // A few profiles cannot prove a rise, so there each step must gain, as with a few histograms.
    return growing(
        profiles.size() < Rise.LEAST_VALUES
            || profiles.get(last).totalBytes - profiles.get(last - 2).totalBytes
                >= Ledger.LEAST_GAIN);
  }

  /**
   * Likewise beside the snapshots of the same run.
   *
   * @param classesGrow whether those show that some class keeps growing
   * @param lastMillis when the last of them was taken
   */
  public List<Growing> growing(boolean classesGrow, long lastMillis) {
    List<Growing> found = new ArrayList<>(growing(classesGrow));
    // Profiles can end early, for lack of budget. Calm snapshots after them have the last word.
    found.removeIf(
        it -> !classesGrow && lastMillis - profiles.get(profiles.size() - 1).id > it.rise.millis);
    return found;
  }

  /**
   * The holders that have grown until the heap was full, most gained first.
   *
   * @param lastMillis when the last snapshot of the full heap was taken
   */
  List<Growing> untilFull(long lastMillis) {
    // The profile of an incident follows its snapshot. A later incident may be of another leak.
    long until =
        ofIncidents.stream()
            .filter(it -> it >= lastMillis && it < lastMillis + STEP_MILLIS)
            .min(Long::compare)
            .orElse(lastMillis);
    List<KeptProfile> upToEnd =
        all.stream().filter(it -> it.id <= until).collect(Collectors.toList());
    if (upToEnd.size() < LEAST_PROFILES) {
      return Collections.emptyList();
    }
    // However long the heap has rested, it is the climb that tells.
    int full = Rise.fullFrom(upToEnd.stream().mapToLong(it -> it.totalBytes).toArray());
    List<KeptProfile> judged =
        new ArrayList<>(Moment.spread(upToEnd.subList(0, full + 1), JUDGED_PROFILES - 1));
    int top = judged.size() - 1;
    if (full < upToEnd.size() - 1) {
      judged.add(upToEnd.get(upToEnd.size() - 1));
    }
    return HolderRises.untilFull(
        KeptProfile.compare(judged), judged.stream().mapToLong(it -> it.id).toArray(), top);
  }

  private List<Growing> growing(boolean heapGrows) {
    List<Growing> found = inFirst(profiles.size(), heapGrows);
    // An incident's profile is of a heap that can take no more, where a leak seems to have stopped.
    boolean endsInIncident =
        !profiles.isEmpty() && ofIncidents.contains(profiles.get(profiles.size() - 1).id);
    return found.isEmpty() && endsInIncident ? inFirst(profiles.size() - 1, heapGrows) : found;
  }

  private List<Growing> inFirst(int count, boolean heapGrows) {
    if (count < LEAST_PROFILES) {
      return Collections.emptyList();
    }
    Attribution all = KeptProfile.compare(profiles.subList(0, count));
    return HolderRises.in(all, Arrays.copyOf(times, count), heapGrows).growing;
  }
}
