package io.heapstats.internal.assertion;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.graph.Exclusions;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.profile.ProfileShelf;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The profiles of one trial, which name the holders where the heap is too large for graphs: one
 * from before the runs, one from after them, and one from after the idle time.
 */
final class TrialProfiles implements AutoCloseable {
  private static final int BEFORE = 0;
  private static final int AFTER = 1;

  /**
   * A leak with many paths crowds light ones out of a profile, whose objects then count towards an
   * earlier field. So a field of the JDK's may only seem to have gained, if that is less than one
   * part in so many of the largest gain.
   */
  private static final int CROWDED_OUT_PART = 20;

  private final ProfileShelf shelf = new ProfileShelf();
  private final List<Long> numbers = new ArrayList<>();

  /** On the portable engine each would take a graph of its own. */
  private boolean isOn = !Core.start().whyNotDirectGraph().isPresent();

  void take() {
    try {
      if (isOn) {
        numbers.add(shelf.take(Wish.DEFAULT, ProfileContent.MOST_PATHS));
      }
    } catch (Failure pastALimit) {
      isOn = false;
    }
  }

  /** Whether it has all that it was asked to take. */
  boolean isWhole() {
    return isOn;
  }

  /**
   * The holders that have gained some of {@code classes} in the runs, and have rested since, the
   * largest first.
   */
  Accused grown(long[] classes, long runs, Exclusions exclusions) {
    Set<Long> ids = Arrays.stream(classes).boxed().collect(Collectors.toSet());
    Accused accused = new Accused();
    long largest = 0;
    for (Pile pile : shelf.compare(numbers).changedSince(BEFORE)) {
      long gained = pile.gain(BEFORE) - pile.gain(AFTER);
      // A profile knows no class for what lies on its lightest paths, and takes the copies of an
      // application's class for one. So only the JDK's other classes are sure to be innocent.
      long innocent =
          pile.classes(BEFORE).stream()
              .filter(row -> !ids.contains(row.type.id) && !row.type.isApplications())
              .mapToLong(row -> row.bytes)
              .sum();
      if (gained - innocent <= runs / 2 || pile.gain(AFTER) >= gained / 4) {
        continue;
      }
      Trace trace = pile.trace(BEFORE);
      if (exclusions.covers(trace.path)) {
        continue;
      }
      largest = Math.max(largest, gained);
      if (pile.isJdks() && gained < largest / CROWDED_OUT_PART) {
        accused.addDoubtful(trace);
      } else {
        accused.add(trace);
      }
    }
    return accused;
  }

  @Override
  public void close() {
    numbers.forEach(shelf::remove);
  }
}
