package io.heapstats.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.internal.budget.PauseBudget.Need;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PauseBudgetTest {
  @Test
  void greedyCallersGetTheirShareAndThreeLongestPauses() {
    Random random = new Random(1);
    PauseBudget budget = new PauseBudget(0.01, 1000, 0);
    List<Need> unasked = List.of(Need.OPTIONAL, Need.ROUTINE, Need.PRESSING, Need.URGENT);
    long paused = 0;
    for (long now = 0; now < 1_000_000; now += 100) {
      long pause = random.nextInt(1500);
      if (budget.allows(pause, unasked.get(random.nextInt(4)), now)) {
        assertThat(pause).isLessThanOrEqualTo(1000);
        budget.spend(pause, now);
        paused += pause;
      }
      assertThat(paused).isLessThanOrEqualTo(now / 100 + 3000);
    }
    assertThat(paused).isGreaterThan(10_000);
  }

  @Test
  void aPersonMayAskWhileSomethingGrowsAndIsToldWhenToAskAgain() {
    PauseBudget budget = new PauseBudget(0.01, 1000, 0);
    while (budget.allows(100, Need.PRESSING, 0)) {
      budget.spend(100, 0);
    }
    assertThat(budget.allows(5000, Need.ASKED, 0)).isTrue();
    budget.spend(300, 0);

    assertThat(budget.allows(100, Need.URGENT, 0)).isTrue();
    long wait = budget.waitFor(Need.ASKED, 0);
    assertThat(budget.allows(1, Need.ASKED, wait - 1)).isFalse();
    assertThat(budget.allows(1, Need.ASKED, wait + 1)).isTrue();
  }

  @Test
  void routineSnapshotsLeaveRoomForAnAlert() {
    PauseBudget budget = new PauseBudget(0.01, 1000, 0);
    while (budget.allows(300, Need.ROUTINE, 0)) {
      budget.spend(300, 0);
    }

    assertThat(budget.allows(900, Need.URGENT, 0)).isTrue();
    assertThat(budget.allows(1, Need.OPTIONAL, 0)).isFalse();
  }
}
