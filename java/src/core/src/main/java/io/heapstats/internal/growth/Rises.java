package io.heapstats.internal.growth;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.HeapLoader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The classes and loaders that keep growing, as of one snapshot. */
public final class Rises {
  public static final Rises NONE = new Rises();

  /** Each has the most gained first. */
  public final Map<HeapClass, Rise> classes = new LinkedHashMap<>();

  public final Map<HeapLoader, Rise> loaders = new LinkedHashMap<>();

  /** The same by their ids. */
  public final Map<Long, Rise> byClass = new LinkedHashMap<>();

  public final Map<Long, Rise> byLoader = new LinkedHashMap<>();

  /** By id, the room that each rise stands for. Only an array can double. */
  public final Map<Long, Long> room = new HashMap<>();

  public long liveBytes;
  public long takenMillis;

  private Rises() {}

  /**
   * How fast the heap grows. A loader's instances are also their classes', so the two do not add
   * up.
   */
  public long bytesPerMinute() {
    return Math.max(perMinute(byClass), perMinute(byLoader));
  }

  public boolean isEmpty() {
    return byClass.isEmpty() && byLoader.isEmpty();
  }

  /** The classes whose rise is that of an array which doubles. */
  public Map<HeapClass, Rise> leaps() {
    Map<HeapClass, Rise> leaps = new HashMap<>(classes);
    leaps.entrySet().removeIf(it -> room.getOrDefault(it.getKey().id, 0L) <= it.getValue().gained);
    return leaps;
  }

  /** The largest leap that counts here and did not in {@code earlier}, in bytes; 0 if none. */
  public long leapSince(Rises earlier) {
    long most = 0;
    for (Map.Entry<HeapClass, Rise> leap : leaps().entrySet()) {
      Rise before = earlier.byClass.get(leap.getKey().id);
      long gain = leap.getValue().gained - (before == null ? 0 : before.gained);
      most = 4 * gain >= leap.getValue().gained ? Math.max(most, gain) : most;
    }
    return most;
  }

  private static long perMinute(Map<Long, Rise> rises) {
    return rises.values().stream().mapToLong(rise -> rise.perMinute).sum();
  }

  /**
   * Follows the largest classes and loaders from snapshot to snapshot, in memory of a fixed size.
   */
  public static final class Finder {
    private static final int MOMENTS = 96;
    private static final int CLASSES = 256;
    private static final int ARRAYS = 16;
    private static final int LOADERS = 32;

    private final Ledger classes = Ledger.ofFixedSize(MOMENTS, CLASSES);
    private final Ledger loaders = Ledger.ofFixedSize(MOMENTS, LOADERS);

    /** In instances, of the array classes that have the most. */
    private final Ledger arrays = Ledger.ofFixedSize(MOMENTS, ARRAYS);

    public Rises add(Digest snapshot, long now) {
      classes.add(now, snapshot.head.classes(), row -> row.type.id, row -> row.bytes);
      loaders.add(now, loadersOf(snapshot), it -> it.getKey().id, Map.Entry::getValue);
      List<ClassCount> rows = new ArrayList<>(snapshot.head.classes());
      rows.removeIf(row -> !row.type.isArray());
      rows.sort(Comparator.comparingLong(row -> -row.instances));
      arrays.add(now, rows, row -> row.type.id, row -> row.instances);
      return find(snapshot);
    }

    /**
     * Takes out of the latest snapshots what {@code strong} shows that only soft references hold.
     */
    public Rises lowerTo(Digest strong) {
      classes.lowerTo(strong.head.classes(), row -> row.type.id, row -> row.bytes);
      loaders.lowerTo(loadersOf(strong), it -> it.getKey().id, Map.Entry::getValue);
      return find(strong);
    }

    private static List<Map.Entry<HeapLoader, Long>> loadersOf(Digest snapshot) {
      return new ArrayList<>(snapshot.largestLoaders().entrySet());
    }

    private Rises find(Digest snapshot) {
      Rises rises = new Rises();
      rises.liveBytes = snapshot.head.totalBytes();
      rises.takenMillis = snapshot.head.takenAtMillis();
      Map<Long, HeapClass> types = new HashMap<>();
      snapshot.head.classes().forEach(row -> types.put(row.type.id, row.type));
      Map<Long, HeapLoader> owners = new HashMap<>();
      snapshot.largestLoaders().keySet().forEach(loader -> owners.put(loader.id, loader));
      name(classes, types, rises.classes, rises.byClass);
      name(loaders, owners, rises.loaders, rises.byLoader);

      boolean hasLeaps =
          rises.classes.entrySet().stream()
              .anyMatch(it -> it.getKey().isArray() && it.getValue().isInLeaps);
      Map<Long, Rise> counts = hasLeaps ? arrays.rises(1, false) : Collections.emptyMap();
      rises.classes.forEach(
          (type, rise) ->
              rises.room.put(
                  type.id, type.isArray() ? rise.roomOfArrays(counts.get(type.id)) : rise.gained));
      rises.byLoader.forEach((id, rise) -> rises.room.put(id, rise.gained));
      return rises;
    }

    /** What is not among the largest without soft references has no name, and is left out. */
    private static <I> void name(
        Ledger ledger, Map<Long, I> infos, Map<I, Rise> byInfo, Map<Long, Rise> byId) {
      ledger
          .rises(Ledger.LEAST_GAIN, false)
          .forEach(
              (id, rise) -> {
                I info = infos.get(id);
                if (info != null) {
                  byInfo.put(info, rise);
                  byId.put(id, rise);
                }
              });
    }
  }
}
