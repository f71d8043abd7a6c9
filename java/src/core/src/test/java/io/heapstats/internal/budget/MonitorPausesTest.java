package io.heapstats.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.internal.budget.PauseBudget.Need;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.settings.MonitorSettings;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MonitorPausesTest {
  private Duration waited = Duration.ZERO;

  private void awaitRoom() {
    long start = System.nanoTime();
    Daemons.rest(100);
    waited = waited.plusNanos(System.nanoTime() - start);
  }

  /** The monitor rests for many times that cost, so a long wait would blind it for an hour. */
  @Test
  void theWaitForRoomIsNoPartOfTheCostOfASnapshot() {
    MonitorSettings settings =
        new MonitorSettings(name -> name.equals("heapstats.pause.limit") ? "1min" : "");
    MonitorPauses pauses = new MonitorPauses(settings, 0, this::awaitRoom);

    long start = System.nanoTime();
    assertThat(pauses.snapshot(false, Need.URGENT)).isNotNull();
    Duration spent = pauses.spent();
    Duration whole = Duration.ofNanos(System.nanoTime() - start);
    pauses.close();

    assertThat(waited).isPositive();
    assertThat(spent).isPositive().isLessThanOrEqualTo(whole.minus(waited));
  }
}
