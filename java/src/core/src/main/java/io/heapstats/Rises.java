package io.heapstats;

import io.heapstats.internal.monitor.Digest;
import io.heapstats.internal.monitor.Ledger;
import io.heapstats.internal.monitor.Rise;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The classes and loaders that keep growing, as of one snapshot. */
final class Rises {
  static final Rises NONE = new Rises();

  /** Each has the most gained first. */
  final Map<ClassInfo, Rise> classes = new LinkedHashMap<>();

  final Map<LoaderInfo, Rise> loaders = new LinkedHashMap<>();

  /** The same by their ids. */
  final Map<Long, Rise> byClass = new LinkedHashMap<>();

  final Map<Long, Rise> byLoader = new LinkedHashMap<>();

  /** By id, the room that each rise stands for. Only an array can double. */
  final Map<Long, Long> room = new HashMap<>();

  long liveBytes;
  long takenMillis;

  private Rises() {}

  /**
   * Follows the largest classes and loaders from snapshot to snapshot, in memory of a fixed size.
   */
  static final class Finder {
    private static final int MOMENTS = 96;
    private static final int CLASSES = 256;
    private static final int ARRAYS = 16;
    private static final int LOADERS = 32;

    private final Ledger classes = Ledger.ofFixedSize(MOMENTS, CLASSES);
    private final Ledger loaders = Ledger.ofFixedSize(MOMENTS, LOADERS);

    /** In instances, of the array classes that have the most. */
    private final Ledger arrays = Ledger.ofFixedSize(MOMENTS, ARRAYS);

    Rises add(Digest snapshot, long now) {
      classes.add(now, snapshot.head.classes(), row -> row.info().id(), ClassStats::bytes);
      loaders.add(now, loadersOf(snapshot), it -> it.getKey().id(), Map.Entry::getValue);
      List<ClassStats> rows = new ArrayList<>(snapshot.head.classes());
      rows.removeIf(row -> !isArray(row.info()));
      rows.sort(Comparator.comparingLong(ClassStats::instances).reversed());
      arrays.add(now, rows, row -> row.info().id(), ClassStats::instances);
      return find(snapshot);
    }

    /**
     * Takes out of the latest snapshots what {@code strong} shows that only soft references hold.
     */
    Rises lowerTo(Digest strong) {
      classes.lowerTo(strong.head.classes(), row -> row.info().id(), ClassStats::bytes);
      loaders.lowerTo(loadersOf(strong), it -> it.getKey().id(), Map.Entry::getValue);
      return find(strong);
    }

    private static List<Map.Entry<LoaderInfo, Long>> loadersOf(Digest snapshot) {
      return new ArrayList<>(snapshot.largestLoaders().entrySet());
    }

    private Rises find(Digest snapshot) {
      Rises rises = new Rises();
      rises.liveBytes = snapshot.head.totalBytes();
      rises.takenMillis = snapshot.head.takenAt().toEpochMilli();
      Map<Long, ClassInfo> types = new HashMap<>();
      snapshot.head.classes().forEach(row -> types.put(row.info().id(), row.info()));
      Map<Long, LoaderInfo> owners = new HashMap<>();
      snapshot.largestLoaders().keySet().forEach(loader -> owners.put(loader.id(), loader));
      name(classes, types, rises.classes, rises.byClass);
      name(loaders, owners, rises.loaders, rises.byLoader);

      boolean hasLeaps =
          rises.classes.entrySet().stream()
              .anyMatch(it -> isArray(it.getKey()) && it.getValue().isInLeaps);
      Map<Long, Rise> counts = hasLeaps ? arrays.rises(1, false) : Collections.emptyMap();
      rises.classes.forEach(
          (type, rise) ->
              rises.room.put(
                  type.id(),
                  isArray(type) ? rise.roomOfArrays(counts.get(type.id())) : rise.gained));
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

    private static boolean isArray(ClassInfo type) {
      return type.name().startsWith("[");
    }
  }
}
