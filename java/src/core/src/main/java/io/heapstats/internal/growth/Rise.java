package io.heapstats.internal.growth;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * The steady growth at the end of a series.
 *
 * <p>It is judged on the series' floor: at each time, the least value from then on. Garbage and
 * passing load only ever add to a value, so the floor is what has stayed.
 */
public final class Rise {
  /** Three steps, and one more value to confirm the last. */
  public static final int LEAST_VALUES = 5;

  /** How many of its own lengths back a rise is compared with earlier peaks. */
  private static final int MEMORY = 8;

  /** With a new instance for each so many bytes, no single array is behind a rise. */
  private static final int SPREAD_BYTES = 8 << 10;

  /** Two rates are alike if neither is more than so many times the other. */
  private static final double LIKE_RATES = 5;

  /** One part in so many of a gain is next to nothing. */
  private static final int TINY_PART = 50;

  /**
   * A concurrent cycle counts some garbage, so a full heap's totals differ by up to such a part.
   */
  private static final int GARBAGE_PART = 20;

  /** The position of its first value. */
  public final int start;

  public final long gained;
  public final long millis;
  public final long perMinute;

  /** Whether one step has much of the gain, as when an array doubles. */
  public final boolean isInLeaps;

  private Rise(long[] times, long[] values, int start, long gained, long largestStep) {
    this.start = start;
    this.gained = gained;
    millis = times[times.length - 1] - times[start];
    double median = medianSlope(times, values, firstRising(values, start, gained));
    perMinute = Math.max(1, Math.round(60_000 * (median > 0 ? median : gained / (millis + 1.0))));
    isInLeaps = largestStep >= 0.4 * gained;
  }

  /**
   * The room that this rise in the bytes of an array class stands for. An array that doubles needs
   * room for the old one and the new. Many small ones only seem to leap, between few snapshots.
   *
   * @param instances the rise in their count, if there is one
   */
  public long roomOfArrays(@Nullable Rise instances) {
    boolean isSpread = instances != null && instances.gained >= gained / SPREAD_BYTES;
    return isInLeaps && !isSpread ? 3 * gained : gained;
  }

  /** The longest rise of at least {@code leastGain} that is still going on, if there is one. */
  public static @Nullable Rise in(long[] times, long[] values, long leastGain) {
    long[] floor = values.clone();
    for (int i = floor.length - 2; i >= 0; i--) {
      floor[i] = Math.min(floor[i], floor[i + 1]);
    }
    int end = floor.length - 2;
    for (int start = 0; start + 3 <= end && floor[end] - floor[start] >= leastGain; start++) {
      long[] steps = new long[end - start];
      for (int i = 0; i < steps.length; i++) {
        steps[i] = floor[start + i + 1] - floor[start + i];
      }
      long gained = floor[end] - floor[start];
      boolean startsHere = steps[0] > 0;
      Arrays.sort(steps);
      long largest = steps[steps.length - 1];
      if (startsHere
          && largest <= 0.75 * gained
          && largest + steps[steps.length - 2] <= 0.9 * gained
          && spansItsTime(times, floor, start, end)
          && goesOn(times, floor, start, end)
          && isNewHigh(times, values, start, floor[end] - gained / 10)) {
        return new Rise(times, values, start, gained, largest);
      }
    }
    return null;
  }

  /** For a series that is too short for {@link #in}: each step has a fair part of the gain. */
  public static @Nullable Rise inFew(long[] times, long[] values, long leastGain) {
    int steps = values.length - 1;
    long gained = values[steps] - values[0];
    for (int i = 0; i < steps; i++) {
      if (4L * steps * (values[i + 1] - values[i]) < gained) {
        return null;
      }
    }
    return gained < leastGain ? null : new Rise(times, values, 0, gained, 0);
  }

  /**
   * The rise of a series that ends on a full heap. It has stopped for lack of room, so its rest at
   * the end does not count against it, as that of a cache would.
   *
   * @param full the position from which on the heap was full
   */
  public static @Nullable Rise untilFull(long[] times, long[] values, int full, long leastGain) {
    int last = values.length - 1;
    int start = startOfClimb(values, full);
    int late = Math.max(0, full - 1);
    while (late > start && times[full] - times[late] < (times[full] - times[start]) / 4) {
      late--;
    }
    long gained = values[last] - values[start];
    // What had levelled off while the heap still had room is a cache, and what came in one step is
    // no growth.
    if (gained < leastGain
        || last - start < 2
        || full == start
        || values[full] - values[late] < gained / TINY_PART
        || Arrays.stream(values, start, last)
            .noneMatch(
                it -> Math.min(it - values[start], values[last] - it) > gained / TINY_PART)) {
      return null;
    }
    double rate = medianSlope(Arrays.copyOf(times, full + 1), values, start);
    long millis = times[full] - times[start];
    return new Rise(start, gained, millis, rate > 0 ? rate : gained / (millis + 1.0));
  }

  /**
   * The position from which on a series that ends on a full heap has all but a little of its last
   * value.
   */
  public static int fullFrom(long[] totals) {
    return fullFrom(totals, TINY_PART);
  }

  /** As {@link #fullFrom}, if the last value has garbage in it. */
  public static int fullDespiteGarbageFrom(long[] totals) {
    return fullFrom(totals, GARBAGE_PART);
  }

  private static int fullFrom(long[] totals, int part) {
    long last = totals[totals.length - 1];
    long slack = (last - Arrays.stream(totals).min().getAsLong()) / part;
    int full = totals.length - 1;
    while (full > 0 && totals[full - 1] >= last - slack) {
      full--;
    }
    return full;
  }

  /** The last position up to {@code full} at which a series was next to its least value. */
  public static int startOfClimb(long[] values, int full) {
    long least = Arrays.stream(values, 0, full + 1).min().getAsLong();
    long slack = Math.max(0, values[values.length - 1] - least) / (4 * TINY_PART);
    int start = full;
    while (values[start] > least + slack) {
      start--;
    }
    return start;
  }

  /** At so many bytes a millisecond. */
  private Rise(int start, long gained, long millis, double rate) {
    this.start = start;
    this.gained = gained;
    this.millis = millis;
    perMinute = Math.max(1, Math.round(60_000 * rate));
    isInLeaps = false;
  }

  /**
   * The rise of one holder's bytes, if it is still going on. Those have no garbage in them, so
   * where the heap is known to grow, two steps at a like rate are enough to say who has that
   * growth.
   */
  public static @Nullable Rise ofHolder(
      long[] times, long[] values, long leastGain, boolean heapGrows) {
    Rise sure = in(times, values, leastGain);
    if (sure != null && rests(values, sure) >= 2) {
      // It comes in bursts, so the last steps say nothing of its rate.
      return sure;
    }
    int last = values.length - 1;
    if (last < 2 || values[last] <= values[last - 1] || hasSlowed(times, values)) {
      return null;
    }
    int steady = steadySince(times, values);
    int start = steady;
    if (sure != null && values[last] - values[last - 1] >= sure.gained / TINY_PART) {
      // Its rate may have changed on the way, as that of a leak does with the load. A rest that is
      // not much longer than the growth after it is a part of that.
      while (start > sure.start
          && (values[start] - values[start - 1] > sure.gained / TINY_PART
              || times[start] - times[start - 1] < 2 * (times[last] - times[start]))) {
        start--;
      }
      while (values[start + 1] - values[start] <= sure.gained / TINY_PART && start < steady) {
        start++;
      }
    } else if (last - steady < 2 || !(sure != null || heapGrows) || !standsOut(values, steady)) {
      return null;
    } else if (steady > 0 && beganBefore(times, values, steady)) {
      start--;
    }
    if (last - start < 2 || values[last] - values[start] < leastGain) {
      return null;
    }
    // The first step may have begun with a quiet time, which is no part of the rate.
    int first = last - steady < 2 || steady == start ? start + 1 : steady;
    return new Rise(times, values, start, medianSlope(times, values, first));
  }

  /**
   * Of a holder whose steps from {@code start} on have all gained, at so many bytes a millisecond.
   */
  private Rise(long[] times, long[] values, int start, double rate) {
    int last = values.length - 1;
    long firstMillis = (long) ((values[start + 1] - values[start]) / rate);
    this.start = start;
    gained = values[last] - values[start];
    millis =
        times[last] - times[start + 1] + Math.min(firstMillis, times[start + 1] - times[start]);
    perMinute = Math.max(1, Math.round(60_000 * rate));
    isInLeaps = false;
  }

  /**
   * Its last step is much slower than the one before, as that of a cache is which has filled since.
   */
  private static boolean hasSlowed(long[] times, long[] values) {
    int last = values.length - 1;
    return LIKE_RATES * slope(times, values, last - 1, last)
        < slope(times, values, last - 2, last - 1);
  }

  /** Whether the step before {@code steady} is the slower one in which the rise has begun. */
  private static boolean beganBefore(long[] times, long[] values, int steady) {
    int last = values.length - 1;
    return slope(times, values, steady - 1, steady) < slope(times, values, steady, last)
        && values[steady] - values[steady - 1] > (values[last] - values[steady]) / TINY_PART;
  }

  private static double slope(long[] times, long[] values, int from, int to) {
    return (double) (values[to] - values[from]) / Math.max(1, times[to] - times[from]);
  }

  /** The first position from which each step has gained at about the rate of those after it. */
  private static int steadySince(long[] times, long[] values) {
    int last = values.length - 1;
    int first = last;
    while (first > 0 && values[first] > values[first - 1]) {
      double ratio =
          first == last
              ? 1
              : slope(times, values, first - 1, first) / slope(times, values, first, last);
      if (ratio > LIKE_RATES || ratio < 1 / LIKE_RATES) {
        break;
      }
      first--;
    }
    return first;
  }

  /** How often it has stopped gaining since its start. */
  private static int rests(long[] values, Rise rise) {
    int rests = 0;
    for (int i = rise.start + 2; i < values.length; i++) {
      long tiny = rise.gained / (TINY_PART * TINY_PART);
      rests += values[i] - values[i - 1] <= tiny && values[i - 1] - values[i - 2] > tiny ? 1 : 0;
    }
    return rests;
  }

  /** Its gain from {@code start} on is no mere ripple, for its size or beside its earlier falls. */
  private static boolean standsOut(long[] values, int start) {
    long now = values[values.length - 1];
    long peak = 0;
    long fall = 0;
    for (int i = 0; i <= start; i++) {
      peak = Math.max(peak, values[i]);
      fall = Math.max(fall, peak - values[i]);
    }
    return now - values[start] >= Math.max(2 * fall, now / TINY_PART);
  }

  /** The position from which to take the rate: a quiet time at the start is no part of it. */
  private static int firstRising(long[] values, int start, long gained) {
    int first = values.length - 3;
    while (first > start && values[first - 1] > values[start] + gained / TINY_PART) {
      first--;
    }
    return Math.max(first, start);
  }

  /** Each half of its time has a part of the gain, unlike a warm-up or a late burst. */
  private static boolean spansItsTime(long[] times, long[] floor, int start, int end) {
    double middle = (times[start] + times[end]) / 2.0;
    int after = start + 1;
    while (times[after] < middle) {
      after++;
    }
    double part = (middle - times[after - 1]) / Math.max(1, times[after] - times[after - 1]);
    double level = floor[after - 1] + part * (floor[after] - floor[after - 1]);
    double early = (level - floor[start]) / (floor[end] - floor[start]);
    return early >= 0.1 && early <= 0.8;
  }

  /**
   * It has rested for little longer than its last steps were apart, unlike a cache that is full.
   */
  private static boolean goesOn(long[] times, long[] floor, int start, int end) {
    long slack = (floor[end] - floor[start]) / 20;
    int top = firstAtLeast(floor, start, floor[end] - slack);
    int before = firstAtLeast(floor, start, floor[top - 1] - slack);
    return times[end] - times[top] <= 2.5 * (times[top] - times[before]);
  }

  private static int firstAtLeast(long[] floor, int from, long level) {
    int at = from;
    while (floor[at] < level) {
      at++;
    }
    return at;
  }

  /** It has not been at {@code level} before, unlike the tooth of a saw. One spike is forgiven. */
  private static boolean isNewHigh(long[] times, long[] values, int start, long level) {
    long length = times[times.length - 1] - times[start];
    int peaks = 0;
    for (int i = 0; times[i] < times[start] + length / 2; i++) {
      peaks += times[i] >= times[start] - MEMORY * length && values[i] >= level ? 1 : 0;
    }
    return peaks < 2;
  }

  /** Theil and Sen's: the median of the slopes between all pairs. */
  private static double medianSlope(long[] times, long[] values, int start) {
    DoubleStream.Builder slopes = DoubleStream.builder();
    for (int i = start; i < times.length; i++) {
      for (int j = i + 1; j < times.length; j++) {
        slopes.add((double) (values[j] - values[i]) / Math.max(1, times[j] - times[i]));
      }
    }
    double[] sorted = slopes.build().sorted().toArray();
    return sorted[sorted.length / 2];
  }
}
