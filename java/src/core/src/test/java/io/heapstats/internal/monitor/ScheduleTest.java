package io.heapstats.internal.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final long MB = 1 << 20;
  private static final long INTERVAL_SECONDS = 300;

  /**
   * After a long calm, the second at which a snapshot is due. The old generation stays as it is.
   */
  private static long firstDue(LongUnaryOperator usedAtSecond) {
    Schedule schedule = new Schedule(1000 * INTERVAL_SECONDS, 256 * MB, 0);
    for (int i = 0; i < 20; i++) {
      schedule.requestTook(50);
      schedule.taken(0, 90 * MB);
    }
    long second = 0;
    while (!schedule.isDue(1000 * second, 90 * MB, usedAtSecond.applyAsLong(second))) {
      second++;
    }
    return second;
  }

  @Test
  void aHeapThatFillsWithNoCollectionGetsALookAfterAnEighth() {
    assertThat(firstDue(second -> (90 + second) * MB)).isEqualTo(32);
  }

  @Test
  void garbageThatIsCollectedOftenGetsNone() {
    assertThat(firstDue(second -> (90 + second % 5 * 30) * MB)).isEqualTo(INTERVAL_SECONDS);
  }
}
