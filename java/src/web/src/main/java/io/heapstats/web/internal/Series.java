package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.array;
import static io.heapstats.web.internal.Json.object;

import io.heapstats.ClassDelta;
import io.heapstats.ClassInfo;
import io.heapstats.ClassStats;
import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.Scope;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Ledger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The largest classes of each snapshot. Each one of a recording is decoded for it once. */
final class Series {
  private static final int CHARTED = 8;

  /** On the application's own heap it must stay small. */
  private static final int LIVE_ROWS = 96;

  private static final int RECORDED_ROWS = 2048;

  private final Source source;
  private final int rows;
  private final Map<Long, ClassInfo> classes = new HashMap<>();
  private Map<Long, Point> points = new LinkedHashMap<>();

  /** What the profiles have shown, and from what. Each poll asks, and comparing them is costly. */
  private List<Growing> holders = Collections.emptyList();

  private Object holdersKey = "";
  private int judgedProfiles;

  private final class Point {
    final long id;
    final Scope scope;
    final Engine engine;
    final Duration pause;
    final long totalBytes;

    /** Most bytes first. */
    final long[] ids;

    final long[] bytes;

    Point(HeapSnapshot snapshot) {
      id = Moment.idOf(snapshot);
      scope = snapshot.scope();
      engine = snapshot.engine();
      pause = snapshot.pause();
      totalBytes = snapshot.totalBytes();
      // One more than the ledger keeps tells it how large the rest can be.
      List<ClassStats> largest = Json.first(rows + 1, snapshot.classes());
      ids = largest.stream().mapToLong(row -> row.info().id()).toArray();
      bytes = largest.stream().mapToLong(ClassStats::bytes).toArray();
      largest.forEach(row -> classes.putIfAbsent(row.info().id(), row.info()));
    }

    long bytesOf(long classId) {
      return IntStream.range(0, ids.length)
          .filter(i -> ids[i] == classId)
          .mapToLong(i -> bytes[i])
          .sum();
    }
  }

  Series(Source source) {
    this.source = source;
    rows = source.isLive() ? LIVE_ROWS : RECORDED_ROWS;
  }

  private List<Point> update() {
    Map<Long, Point> now = new LinkedHashMap<>();
    Set<Long> used = new HashSet<>();
    for (Moment moment : source.moments()) {
      Point point = points.get(moment.id);
      HeapSnapshot largest = point == null ? moment.largest.get() : null;
      point = largest == null ? point : new Point(largest);
      if (point != null) {
        now.put(moment.id, point);
        Arrays.stream(point.ids).forEach(used::add);
      }
    }
    // On the application's own heap nothing is kept that grows, as its digests are quick to read.
    points = source.isLive() ? Collections.emptyMap() : now;
    classes.keySet().retainAll(used);
    return new ArrayList<>(now.values());
  }

  /**
   * The monitor's judgement, or else the same tests on these profiles and snapshots. Classes stand
   * in where the profiles name no holder. Most gained first.
   */
  List<Rising> rising() {
    Optional<List<Growing>> judged = source.growing();
    if (judged.isPresent()) {
      judgedProfiles = 0;
      return Messages.map(judged.get(), Rising::new);
    }
    List<Point> all = update();
    all.removeIf(point -> point.scope == Scope.ALL);
    List<Rising> byClass = risingClasses(all);
    List<Growing> byHolder = risingHolders(all, !byClass.isEmpty());
    return byHolder.isEmpty() ? byClass : Messages.map(byHolder, Rising::new);
  }

  private List<Growing> risingHolders(List<Point> all, boolean classesGrow) {
    List<Long> ids = Messages.map(source.profiles(), it -> it.id);
    long last = all.size() < ProfileSeries.LEAST_PROFILES ? -1 : all.get(all.size() - 1).id;
    Object key = Arrays.asList(ids, classesGrow, last);
    try {
      if (!key.equals(holdersKey)) {
        ProfileSeries profiles = source.profileSeries();
        // On the page, somebody may have taken all the snapshots before the profiles.
        boolean areAlone = last < 0 || (!ids.isEmpty() && last < ids.get(0));
        holders = areAlone ? profiles.growing() : profiles.growing(classesGrow, last);
        holdersKey = key;
        judgedProfiles = ids.size();
      }
    } catch (Failure | Refusal noRoomOrJustThinned) {
      judgedProfiles = 0;
      holdersKey = "";
      // The verdict must come on a crowded heap too, so the last finding stands until the next try.
    }
    return holders;
  }

  /** How many profiles the last {@link #rising} is from. It is 0 if a monitor has judged. */
  int judgedProfiles() {
    return judgedProfiles;
  }

  private List<Rising> risingClasses(List<Point> all) {
    Ledger ledger = new Ledger(all.size(), rows);
    for (Point point : all) {
      ledger.add(
          point.id,
          Messages.list(point.ids.length, i -> i),
          i -> point.ids[i],
          i -> point.bytes[i]);
    }
    List<Rising> rising = new ArrayList<>();
    long own = source.ownBytes();
    ledger
        .rises(Ledger.LEAST_GAIN, true)
        .forEach(
            (id, rise) -> {
              ClassInfo info = Objects.requireNonNull(classes.get(id));
              if (rise.gained - (info.name().matches("\\[[BJ]") ? own : 0) >= Ledger.LEAST_GAIN) {
                rising.add(new Rising(info, rise));
              }
            });
    return rising;
  }

  /** For the chart: the classes that grow most, and then the largest. */
  Object view() {
    List<Rising> rising = rising();
    List<Point> all = update();
    Set<Long> charted = new LinkedHashSet<>();
    Stream.concat(
            rising.stream().map(it -> it.info),
            rising.stream().flatMap(it -> it.classes.stream()).map(ClassDelta::info))
        .map(ClassInfo::id)
        .distinct()
        .filter(classes::containsKey)
        .limit(CHARTED / 2 + 1)
        .forEach(charted::add);
    Map<Long, Long> peaks = new HashMap<>();
    for (Point point : all) {
      for (int i = 0; i < Math.min(CHARTED, point.ids.length); i++) {
        peaks.merge(point.ids[i], point.scope == Scope.ALL ? 0 : point.bytes[i], Math::max);
      }
    }
    peaks.entrySet().stream()
        .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
        .forEachOrdered(it -> charted.add(it.getKey()));
    List<Long> ids = Json.first(CHARTED, new ArrayList<>(charted));
    return object(
        "classes", array(ids, id -> SnapshotViews.type(Objects.requireNonNull(classes.get(id)))),
        "snapshots", array(all, point -> view(point, ids)));
  }

  private static Object view(Point point, List<Long> ids) {
    return object(
        "id", point.id,
        "scope", point.scope,
        "engine", point.engine,
        "pauseMillis", point.pause,
        "totalBytes", point.totalBytes,
        "bytes", array(ids, point::bytesOf));
  }
}
