package bench;

import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import scenarios.Scenario;

/** Sees pauses as the application does. The safepoint log would miss handshakes. */
final class Ticker {
  private static final long TICK_NANOS = 200_000;

  private final AtomicLong longest = new AtomicLong();

  Ticker() {
    Scenario.daemon(
        () -> {
          for (long last = System.nanoTime(); ; ) {
            LockSupport.parkNanos(TICK_NANOS);
            long now = System.nanoTime();
            longest.accumulateAndGet(now - last, Math::max);
            last = now;
          }
        });
  }

  /** The longest stall during {@code work}, in milliseconds. */
  double stallDuring(Callable<?> work) throws Exception {
    Thread.sleep(50);
    longest.set(0);
    work.call();
    Thread.sleep(20);
    return longest.get() / 1e6;
  }
}
