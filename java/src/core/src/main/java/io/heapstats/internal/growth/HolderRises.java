package io.heapstats.internal.growth;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.snapshot.HeapClass;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** The holders that keep growing, as of the latest of some profiles. */
public final class HolderRises {
  public static final HolderRises NONE = new HolderRises();

  /** Each takes some kilobytes of the Java heap. */
  private static final int MOST_FOUND = 8;

  private static final int MOST_LARGEST = 10;

  /** The JDK's caches gain a megabyte or so as new code runs, such as the monitor's own. */
  private static final long LEAST_GAIN_OF_JDK = 2 << 20;

  /** A gain is overshadowed by one that is so many times as large. */
  private static final int OVERSHADOWED = 8;

  /** Most gained first. */
  public final List<Growing> growing = new ArrayList<>();

  /** The bytes of the largest holders by their names, largest first. */
  public final Map<String, Long> largest = new LinkedHashMap<>();

  /** What only soft references hold. */
  public long softBytes;

  /** What has been gained since the profile before, and the part of that which is in no finding. */
  public long lastGain;

  public long unexplainedGain;

  /**
   * The earliest moment since which nothing else has gained nearly as much as what is growing. It
   * is the latest if there is none.
   */
  public int clearSince;

  private HolderRises() {}

  /** {@code times} has a time in milliseconds for each profile. See {@link Rise#ofHolder}. */
  public static HolderRises in(Attribution profiles, long[] times, boolean heapGrows) {
    return in(profiles, times, heapGrows, Collections.emptyMap());
  }

  /** Likewise, where snapshots have shown that the arrays of some classes grow in {@code leaps}. */
  public static HolderRises in(
      Attribution profiles, long[] times, boolean heapGrows, Map<HeapClass, Rise> leaps) {
    HolderRises found = new HolderRises();
    int last = times.length - 1;
    profiles.largest().stream()
        .limit(MOST_LARGEST)
        .forEach(pile -> found.largest.put(pile.name, pile.bytes(last)));
    Map<Pile, Rise> rises = new HashMap<>();
    for (Pile pile : profiles.all()) {
      found.softBytes += pile.bytes(last) - pile.strongBytes(last);
      found.lastGain += pile.strongGain(Math.max(0, last - 1));
      if (pile.strongBytes(last) >= Ledger.LEAST_GAIN) {
        long least = pile.isJdks() ? LEAST_GAIN_OF_JDK : Ledger.LEAST_GAIN;
        long[] values = IntStream.rangeClosed(0, last).mapToLong(pile::strongBytes).toArray();
        Rise rise = Rise.ofHolder(times, values, least, heapGrows);
        rises.computeIfAbsent(pile, key -> rise);
      }
    }
    Map<Pile, Integer> starts = addLeaps(profiles, times, leaps, rises);
    dropDoubtful(profiles, rises, starts);
    found.unexplainedGain =
        found.lastGain
            - rises.keySet().stream().mapToLong(it -> it.strongGain(Math.max(0, last - 1))).sum();
    found.addGrowing(rises, starts);
    found.clearSince = last;
    while (found.clearSince > 0 && stillClear(profiles, rises, found.clearSince - 1)) {
      found.clearSince--;
    }
    return found;
  }

  /**
   * The holders that have grown until the heap was full, most gained first. See {@link
   * Rise#untilFull}.
   */
  public static List<Growing> untilFull(Attribution profiles, long[] times, int full) {
    Map<Pile, Rise> rises = new HashMap<>();
    for (Pile pile : profiles.all()) {
      long[] values = IntStream.range(0, times.length).mapToLong(pile::strongBytes).toArray();
      long least = pile.isJdks() ? LEAST_GAIN_OF_JDK : Ledger.LEAST_GAIN;
      rises.computeIfAbsent(pile, key -> Rise.untilFull(times, values, full, least));
    }
    dropDoubtful(profiles, rises, Collections.emptyMap());
    HolderRises found = new HolderRises();
    found.addGrowing(rises, Collections.emptyMap());
    return found.growing;
  }

  /**
   * What had no path in one profile and has one in the next looks like a gain. So a rise counts
   * only with what it has beyond the most that its profiles have left unplaced.
   */
  private static void dropDoubtful(
      Attribution profiles, Map<Pile, Rise> rises, Map<Pile, Integer> starts) {
    rises
        .entrySet()
        .removeIf(
            it -> {
              int start = starts.getOrDefault(it.getKey(), it.getValue().start);
              long unplaced = profiles.tree.mostUnplacedSince(start);
              return unplaced > 0 && it.getValue().gained - unplaced < Ledger.LEAST_GAIN;
            });
  }

  /**
   * An array that doubles rests between its leaps, and a few profiles do not show them all. The
   * snapshots do, so its holder gets the rise of its class.
   *
   * @return for each pile that it has added, the moment from which its gain counts
   */
  private static Map<Pile, Integer> addLeaps(
      Attribution profiles, long[] times, Map<HeapClass, Rise> leaps, Map<Pile, Rise> rises) {
    Map<Pile, Integer> starts = new HashMap<>();
    leaps.forEach(
        (type, rise) -> {
          long began = times[times.length - 1] - rise.millis;
          int since = (int) Math.max(0, Arrays.stream(times).filter(it -> it <= began).count() - 1);
          ToLongFunction<Pile> leap =
              pile ->
                  pile.classes(since).stream()
                      .filter(row -> row.type.name.equals(type.name) && row.instances <= 1)
                      .mapToLong(row -> row.bytes)
                      .sum();
          // The table of a map doubles too, and is only a small part of what the map has gained.
          profiles.all().stream()
              .filter(pile -> 2 * pile.strongGain(since) >= rise.gained)
              .filter(pile -> 2 * leap.applyAsLong(pile) > pile.strongGain(since))
              .max(Comparator.comparingLong(leap))
              .ifPresent(
                  pile -> {
                    rises.put(pile, rise);
                    starts.put(pile, since);
                  });
        });
    return starts;
  }

  private void addGrowing(Map<Pile, Rise> rises, Map<Pile, Integer> starts) {
    // The JDK's lists of what is to be cleaned up only mirror a leak, so they count where it is
    // alone.
    Predicate<Pile> isEcho = pile -> Jdk.CLEANUP_PREFIXES.stream().anyMatch(pile.name::startsWith);
    boolean hasCause = !rises.keySet().stream().allMatch(isEcho);
    rises.entrySet().stream()
        .filter(it -> !(hasCause && isEcho.test(it.getKey())))
        .sorted(Comparator.comparingLong(it -> -it.getValue().gained))
        .map(
            it ->
                Growing.ofHolder(
                    it.getKey(),
                    it.getValue(),
                    starts.getOrDefault(it.getKey(), it.getValue().start)))
        .filter(Objects::nonNull)
        .limit(MOST_FOUND)
        .forEachOrdered(growing::add);
    // Classes that leak fill each cache that has something for each class, and go with them.
    if (growing.stream().anyMatch(it -> it.traces.get(0).path.isOfLoaders())) {
      growing.removeIf(it -> it.traces.get(0).path.mayFollowClasses());
    }
  }

  private static boolean stillClear(Attribution profiles, Map<Pile, Rise> rises, int since) {
    long growing = rises.keySet().stream().mapToLong(it -> it.strongGain(since)).max().orElse(0);
    // The last step may be short, and beside its gain any ripple would seem large.
    long noise = Math.max(Ledger.LEAST_GAIN, growing / OVERSHADOWED);
    // Before a holder was there, a difference could not tell it from the one that has made it.
    boolean wereThere = rises.keySet().stream().allMatch(it -> it.bytes(since) > 0);
    return growing > 0
        && wereThere
        && profiles.all().stream()
            .allMatch(it -> rises.containsKey(it) || it.strongGain(since) < noise);
  }
}
