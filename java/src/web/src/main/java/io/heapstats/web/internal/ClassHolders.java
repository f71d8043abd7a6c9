package io.heapstats.web.internal;

import io.heapstats.Alert;
import io.heapstats.ClassStats;
import io.heapstats.LeakSuspect;
import io.heapstats.LeakTrace;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Finds who has the gain of a class, where no profiles tell. The largest holder of a class is often
 * a healthy cache. So a holder is named only if it has gained from one look to another, or has more
 * than the whole class had early in its rise.
 */
final class ClassHolders {
  /** A holder must be proved to have one part in so many of the gain. */
  private static final int TELLING_PART = 3;

  /** The time between two looks tells who gains if it has one part in so many of the gain. */
  private static final int TELLING_STEP = 10;

  /** The first part in so many of a rise's time is early. */
  private static final int EARLY_PART = 4;

  private final Source source;
  private final Measure measure;

  /** The latest is first. */
  private final List<Holdings> looks = new ArrayList<>();

  ClassHolders(Source source, Measure measure) {
    this.source = source;
    this.measure = measure;
    source.incidents().forEach(it -> looks.add(it.holdings));
    source.holdings().ifPresent(looks::add);
    looks.sort(Comparator.comparing((Holdings it) -> it.takenAt).reversed());
  }

  /**
   * @param course its bytes by time in milliseconds, from when it began to grow
   * @param instances how many it has at the end
   */
  void name(Rising type, NavigableMap<Long, Long> course, long instances) {
    Instant began = Instant.ofEpochMilli(course.firstKey());
    List<Holdings> since = new ArrayList<>(looks);
    since.removeIf(it -> it.takenAt.isBefore(began) || it.suspects.isEmpty());
    // What came early in its rise may be a cache's warm-up.
    long early = course.floorEntry(course.firstKey() + type.rise.millis / EARLY_PART).getValue();
    long least =
        Math.max(
            course.firstEntry().getValue() + type.rise.gained / TELLING_PART, early + early / 10);
    if (!byGain(type, since)
        && !byChange(type, course, since)
        && !byPaths(type, began, instances, least)
        && !bySize(type, since, least)) {
      byAlert(type, began);
    }
  }

  /** An incident with two profiles knows who has gained. */
  private boolean byGain(Rising type, List<Holdings> since) {
    return since.stream()
        .anyMatch(
            look ->
                nameMost(
                    type,
                    look,
                    it -> look.gainers.contains(it) ? bytesOf(type, it) : 0,
                    type.rise.gained / TELLING_STEP));
  }

  /** From the first look to the last, if the class has gained enough between them to tell. */
  private boolean byChange(Rising type, NavigableMap<Long, Long> course, List<Holdings> since) {
    if (since.size() < 2) {
      return false;
    }
    Holdings last = since.get(0);
    Holdings first = since.get(since.size() - 1);
    long gained =
        course.floorEntry(last.takenAt.toEpochMilli()).getValue()
            - course.floorEntry(first.takenAt.toEpochMilli()).getValue();
    ToLongFunction<LeakSuspect> gain =
        suspect ->
            bytesOf(type, suspect)
                - first.suspects.stream()
                    .filter(it -> Holdings.isOf(it.trace(), suspect.trace()))
                    .mapToLong(it -> bytesOf(type, it))
                    .max()
                    .orElse(0);
    return gained >= type.rise.gained / TELLING_STEP
        && nameMost(type, last, gain, gained / TELLING_PART);
  }

  /** A recording's paths are those of its suspects, whose contents say more. */
  private boolean byPaths(Rising type, Instant began, long instances, long least) {
    Traced traced = source.isLive() ? source.paths().get(type.info.id()) : null;
    if (traced == null || traced.takenAt.isBefore(began)) {
      return false;
    }
    long each = type.bytes / Math.max(1, instances);
    for (LeakTrace path : traced.traces) {
      if (path.retainedBytes() >= least
          && (type.info.name().startsWith("[") || path.count() * each >= least)) {
        type.heldBy(path, traced.takenAt);
        return true;
      }
    }
    return false;
  }

  private boolean bySize(Rising type, List<Holdings> since, long least) {
    return since.stream().anyMatch(look -> nameMost(type, look, it -> bytesOf(type, it), least));
  }

  private static boolean nameMost(
      Rising type, Holdings look, ToLongFunction<LeakSuspect> bytes, long least) {
    Optional<LeakSuspect> most =
        look.suspects.stream()
            .max(Comparator.comparingLong(bytes))
            .filter(it -> bytes.applyAsLong(it) >= least);
    most.ifPresent(it -> type.heldBy(it.trace(), look.takenAt));
    return most.isPresent();
  }

  /** An alert of a class's share names who has lately gained that class. */
  private void byAlert(Rising type, Instant began) {
    for (Alert alert : source.alerts()) {
      boolean isOfItsGain =
          alert.kind() == Alert.Kind.GROWTH
              ? alert.bytesPerMinute().orElse(0) >= type.rise.perMinute / TELLING_PART
              : alert.kind() == Alert.Kind.CLASS_SHARE;
      // One from early in the rise may be about a warm-up.
      if (isOfItsGain
          && alert.time().isAfter(began.plusMillis(type.rise.millis / EARLY_PART))
          && alert.holder().isPresent()
          && alert.className().equals(Optional.of(type.info.displayName()))) {
        type.heldBy(alert.holder().get(), alert.evidence(), alert.time());
      }
    }
  }

  private long bytesOf(Rising type, LeakSuspect suspect) {
    return suspect.contents().stream()
        .filter(row -> measure.row.apply(row.info()).equals(type.name))
        .mapToLong(ClassStats::bytes)
        .sum();
  }
}
