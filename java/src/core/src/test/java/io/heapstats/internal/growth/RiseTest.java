package io.heapstats.internal.growth;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RiseTest {
  private static final long MB = 1 << 20;
  private static final int SEEDS = 50;

  /** What a monitor would see after a reading each minute, with up to 4 MB of garbage in each. */
  private static Rise seen(int minutes, IntToLongFunction megabytes, long seed) {
    Random random = new Random(seed);
    Timeline<Long> timeline = new Timeline<>(96);
    for (int minute = 0; minute <= minutes; minute++) {
      timeline.add(minute * 60_000L, megabytes.applyAsLong(minute) * MB + random.nextInt(4 << 20));
    }
    long[] values = timeline.entries().stream().mapToLong(value -> value).toArray();
    return Rise.in(timeline.times(), values, 10 * MB);
  }

  /** Of a heap that is full from the sixth of nine minutes on. */
  private static Rise untilFull(long... megabytes) {
    long[] times = IntStream.range(0, 9).mapToLong(minute -> minute * 60_000L).toArray();
    return Rise.untilFull(times, Arrays.stream(megabytes).map(it -> it * MB).toArray(), 5, MB);
  }

  @Test
  void onAFullHeapWhatRoseToTheLastIsALeakHoweverLongItRests() {
    Rise leak = untilFull(5, 5, 5, 25, 45, 65, 65, 65, 66);

    assertThat(leak.gained).isEqualTo(61 * MB);
    assertThat(leak.perMinute).isEqualTo(20 * MB);
    assertThat(untilFull(0, 20, 40, 40, 40, 40, 40, 40, 40))
        .as("a cache that filled earlier")
        .isNull();
    assertThat(untilFull(5, 5, 5, 5, 5, 65, 65, 65, 65)).as("one step").isNull();
  }

  private static void neverRises(int minutes, IntToLongFunction megabytes) {
    IntStream.range(0, SEEDS)
        .forEach(
            seed -> assertThat(seen(minutes + seed, megabytes, seed)).as("seed %d", seed).isNull());
  }

  @Test
  void aLeakHasItsRateWhateverTheNoise() {
    for (int seed = 0; seed < SEEDS; seed++) {
      Rise rise = seen(30 + 20 * seed, minute -> 50 + 2L * minute, seed);

      assertThat(rise.perMinute).isBetween(19 * MB / 10, 21 * MB / 10);
      assertThat(rise.isInLeaps).isFalse();
    }
  }

  @Test
  void aLeakIsFoundAfterAWarmUpALongCalmAndASpike() {
    IntToLongFunction shape =
        minute -> minute == 4000 ? 5000 : Math.min(50L * minute, 500) + Math.max(0, minute - 5000);

    assertThat(seen(5100, shape, 1).gained).isBetween(70 * MB, 105 * MB);
  }

  @Test
  void aLeakIsFoundUnderASawtooth() {
    assertThat(seen(300, minute -> minute + 10L * (minute % 7), 1)).isNotNull();
  }

  @Test
  void anArrayThatDoublesRisesInLeaps() {
    assertThat(seen(70, minute -> 2L * Integer.highestOneBit(minute), 1).isInLeaps).isTrue();
  }

  @Test
  void manySmallArraysNeedNoRoomToDouble() {
    long[] times = {0, 2, 3, 4, 5};
    Rise bytes = Rise.in(times, new long[] {0, 40 * MB, 60 * MB, 80 * MB, 80 * MB}, MB);
    Rise many = Rise.in(times, new long[] {0, 40_000, 60_000, 80_000, 80_000}, 1);
    Rise few = Rise.in(times, new long[] {0, 400, 600, 800, 800}, 1);

    assertThat(bytes.roomOfArrays(many)).isEqualTo(80 * MB);
    assertThat(bytes.roomOfArrays(few)).isEqualTo(240 * MB);
    assertThat(bytes.roomOfArrays(null)).isEqualTo(240 * MB);
  }

  @Test
  void aCacheThatHasFilledIsNoRise() {
    neverRises(45, minute -> 10L * Math.min(minute, 30));
  }

  @Test
  void oneOrTwoStepsAreNoRise() {
    neverRises(33, minute -> minute < 30 ? 10 : 500);
    neverRises(33, minute -> minute < 15 ? 10 : minute < 30 ? 250 : 500);
  }

  @Test
  void aSawtoothIsNoRise() {
    neverRises(40, minute -> 20L * (minute % 20));
  }

  @Test
  void aFewValuesMustAllRise() {
    long[] times = {0, 1, 2};

    assertThat(Rise.inFew(times, new long[] {10, 20, 35}, 1).gained).isEqualTo(25);
    assertThat(Rise.inFew(times, new long[] {10, 34, 35}, 1)).isNull();
  }

  /** Each pair is a minute and the megabytes then. */
  private static Rise ofHolder(boolean heapGrows, long... pairs) {
    long[] times =
        IntStream.range(0, pairs.length / 2).mapToLong(i -> pairs[2 * i] * 60_000).toArray();
    long[] values =
        IntStream.range(0, times.length).mapToLong(i -> pairs[2 * i + 1] * MB).toArray();
    return Rise.ofHolder(times, values, MB, heapGrows);
  }

  @Test
  void aHoldersRateAndLengthCountFromWhenItBegan() {
    Rise rise = ofHolder(true, 0, 0, 1, 500, 70, 520, 75, 530, 80, 540);

    assertThat(rise.perMinute).isEqualTo(2 * MB);
    assertThat(rise.gained).isEqualTo(40 * MB);
    assertThat(rise.millis).isEqualTo(20 * 60_000);
  }

  @Test
  void twoStepsNameAHolderOnlyWhereTheHeapGrows() {
    assertThat(ofHolder(true, 0, 10, 1, 12, 2, 14)).isNotNull();
    assertThat(ofHolder(false, 0, 10, 1, 12, 2, 14)).isNull();
    assertThat(ofHolder(false, 0, 10, 1, 12, 2, 14, 3, 16, 4, 18)).isNotNull();
  }

  @Test
  void aHolderThatHasFilledOrRipplesIsNotNamed() {
    assertThat(ofHolder(true, 0, 0, 1, 100, 2, 200, 3, 300, 4, 300)).isNull();
    assertThat(ofHolder(true, 0, 0, 1, 100, 2, 200, 3, 300, 4, 301, 5, 302)).isNull();
    assertThat(ofHolder(true, 0, 0, 1, 100, 2, 200, 3, 300, 60, 400)).isNull();
    assertThat(ofHolder(true, 0, 100, 1, 90, 2, 95, 3, 101)).isNull();
  }

  @Test
  void aHolderWhoseRateHasChangedHasAllItsGainAndItsLatestRate() {
    Rise rise = ofHolder(false, 0, 0, 1, 10, 2, 20, 30, 40, 60, 60, 61, 70, 62, 80);

    assertThat(rise.gained).isEqualTo(80 * MB);
    assertThat(rise.perMinute).isEqualTo(10 * MB);
  }

  @Test
  void aHolderThatGrowsInBurstsHasItsMeanRate() {
    Rise rise = ofHolder(false, 0, 0, 1, 10, 5, 10, 6, 20, 10, 20, 11, 30, 15, 30, 16, 40, 17, 40);

    assertThat(rise.perMinute).isBetween(17 * MB / 10, 23 * MB / 10);
  }

  @Test
  void aTimelineKeepsItsEndsAndThinsWithAge() {
    Timeline<Integer> timeline = new Timeline<>(50);
    IntStream.rangeClosed(0, 10_000).forEach(i -> timeline.add(1000L * i, i));

    assertThat(timeline.entries()).hasSize(50).startsWith(0).endsWith(9999, 10_000);
    assertThat(timeline.entries()).filteredOn(i -> i > 0 && i < 9000).hasSizeBetween(5, 20);
  }

  @Test
  void aHolderThatHasRestedOnceKeepsAllItsGain() {
    long[] times = {0, 14_000, 16_000, 18_000, 20_000, 21_000, 22_000, 23_000, 24_000};
    long[] values = {0, 0, 25, 45, 76, 89, 89, 115, 127};
    for (int length = 8; length <= values.length; length++) {
      Rise rise =
          Rise.ofHolder(Arrays.copyOf(times, length), Arrays.copyOf(values, length), 1, true);
      assertThat(rise.gained).isEqualTo(values[length - 1]);
    }
  }

  @Test
  void garbageInTheLastCountDoesNotShortenTheRestOfAFullHeap() {
    long[] totals = {2_400, 60_000, 107_300, 119_000, 117_700, 117_700, 119_000, 120_800};
    assertThat(Rise.fullDespiteGarbageFrom(totals)).isEqualTo(3);
  }
}
