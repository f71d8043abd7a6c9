package io.heapstats.internal.growth;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Pile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The holders that keep growing, as of the latest of some profiles. */
public final class HolderRises {
  public static final HolderRises NONE = new HolderRises();

  /** Each takes some kilobytes of the Java heap. */
  private static final int MOST_FOUND = 8;

  private static final int MOST_LARGEST = 10;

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
        long[] values = IntStream.rangeClosed(0, last).mapToLong(pile::strongBytes).toArray();
        Rise rise = Rise.ofHolder(times, values, Ledger.LEAST_GAIN, heapGrows);
        rises.computeIfAbsent(pile, key -> rise);
      }
    }
    found.unexplainedGain =
        found.lastGain - rises.keySet().stream().mapToLong(it -> it.strongGain(last - 1)).sum();
    found.addGrowing(rises);
    found.clearSince = last;
    while (found.clearSince > 0 && stillClear(profiles, rises, found.clearSince - 1)) {
      found.clearSince--;
    }
    return found;
  }

  private void addGrowing(Map<Pile, Rise> rises) {
    // The JDK's lists of what is to be cleaned up only mirror a leak, so they count where it is
    // alone.
    Predicate<Pile> isEcho = pile -> Jdk.CLEANUP_PREFIXES.stream().anyMatch(pile.name::startsWith);
    boolean hasCause = !rises.keySet().stream().allMatch(isEcho);
    rises.entrySet().stream()
        .filter(it -> !(hasCause && isEcho.test(it.getKey())))
        .sorted(Comparator.comparingLong(it -> -it.getValue().gained))
        .map(it -> Growing.ofHolder(it.getKey(), it.getValue()))
        .filter(Objects::nonNull)
        .limit(MOST_FOUND)
        .forEachOrdered(growing::add);
  }

  private static boolean stillClear(Attribution profiles, Map<Pile, Rise> rises, int since) {
    long growing = rises.keySet().stream().mapToLong(it -> it.strongGain(since)).max().orElse(0);
    return growing > 0
        && profiles.all().stream()
            .allMatch(it -> rises.containsKey(it) || it.strongGain(since) < growing / OVERSHADOWED);
  }
}
