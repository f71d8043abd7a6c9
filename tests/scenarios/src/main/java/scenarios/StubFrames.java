package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import scenarios.oracle.Walks;

/**
 * Walks the heap while threads stand in the JVM's stubs, which look like compiled frames and are no
 * methods. One thread is stopped in a loop, and one waits for a lock. It needs {@code -Xbatch}.
 */
public final class StubFrames {
  /** After so many rounds a loop has been compiled. */
  private static final int HOT = 300_000;

  private static final Fixed[] FIXED = new Fixed[100_000];
  private static final Object LOCK = new Object();

  private StubFrames() {}

  static final class Fixed {}

  public static void main(String[] args) throws Exception {
    Arrays.setAll(FIXED, i -> new Fixed());
    AtomicLong spun = new AtomicLong();
    AtomicLong locked = new AtomicLong();
    daemon(() -> spin(spun));
    Thread locker = daemon(() -> lock(locked));
    await(() -> spun.get() > HOT && locked.get() > HOT);
    synchronized (LOCK) {
      await(() -> locker.getState() == Thread.State.BLOCKED);
      for (Map.Entry<String, Scenario.Action> walk : Walks.thatFind(FIXED).entrySet()) {
        check(walk.getKey() + " finds all", walk.getValue());
      }
    }
  }

  private static void spin(AtomicLong rounds) {
    while (true) {
      rounds.incrementAndGet();
    }
  }

  private static void lock(AtomicLong rounds) {
    while (true) {
      synchronized (LOCK) {
        rounds.incrementAndGet();
      }
    }
  }
}
