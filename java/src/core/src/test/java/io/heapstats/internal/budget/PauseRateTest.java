package io.heapstats.internal.budget;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PauseRateTest {
  private static final long GB = 1_000_000_000;
  private static final long LIMIT = SECONDS.toNanos(1);

  /** The seconds at which a day's walks begin, if each is abandoned at the limit. */
  private static List<Long> attempts(PauseRate rate, long bytes) {
    List<Long> attempts = new ArrayList<>();
    for (long second = 0; second < HOURS.toSeconds(24); second++) {
      if (rate.hopedFor(bytes, LIMIT, SECONDS.toNanos(second)) <= LIMIT) {
        attempts.add(second);
        rate.learnFromFailure(LIMIT, bytes, SECONDS.toNanos(second));
      }
    }
    return attempts;
  }

  @Test
  void oneSlowWalkDoesNotRuleOutTheNext() {
    PauseRate rate = new PauseRate(0.5, 0.1, 0);
    rate.learnFromFailure(LIMIT, GB, 0);

    assertThat(rate.hopedFor(GB, LIMIT, 0)).isGreaterThan(LIMIT);
    assertThat(rate.hopedFor(GB, LIMIT, SECONDS.toNanos(60))).isLessThan(LIMIT);
  }

  @Test
  void aHeapThatIsTooLargeIsTriedEverMoreRarely() {
    List<Long> attempts = attempts(new PauseRate(0.5, 0.1, 0), 4 * GB);

    assertThat(attempts.get(0)).isLessThan(60);
    assertThat(attempts).hasSizeBetween(10, 20);
  }

  @Test
  void aHeapThatIsTooLargeAtBestIsNeverTried() {
    assertThat(attempts(new PauseRate(0.5, 0.1, 0), 11 * GB)).isEmpty();
  }
}
