package io.heapstats.junit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

import io.heapstats.LeakOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests as users write them. {@link HeapStatsExtensionTest} runs them, as many must fail. */
final class Samples {
  static final List<Object> SESSIONS = new ArrayList<>();
  static final AtomicInteger RUNNING = new AtomicInteger();

  private Samples() {}

  interface Closeable {}

  static final class Session implements Closeable {}

  @ExtendWith(HeapStatsExtension.class)
  abstract static class Impatient {
    Object own;

    @BeforeEach
    void waitForNothing(LeakWatch leaks) {
      SESSIONS.clear();
      leaks.use(LeakOptions.defaults().within(Duration.ZERO));
    }
  }

  static class Watched extends Impatient {
    @Test
    void leaks(LeakWatch leaks) {
      SESSIONS.add(leaks.expectCollected(new Session()));
    }

    @Test
    void drops(LeakWatch leaks) {
      leaks.expectCollected(new Session());
    }

    @Test
    void keepsInItsOwnField(LeakWatch leaks) {
      own = leaks.expectCollected(new Session());
    }

    @Test
    void failsByItself(LeakWatch leaks) {
      SESSIONS.add(leaks.expectCollected(new Session()));
      fail("its own failure");
    }

    @Test
    void outgrows(LeakWatch leaks) {
      leaks.expectRetainsAtMost(new ArrayList<byte[]>(), 10_000).add(new byte[10_000]);
    }

    @Test
    void fitsAndGoes(LeakWatch leaks) {
      leaks.expectCollected(leaks.expectRetainsAtMost(new ArrayList<>(), 10_000)).add("");
    }

    @Test
    @NoGrowth
    void grows() {
      SESSIONS.add(new Session());
    }

    @ParameterizedTest
    @ValueSource(ints = 50)
    @NoGrowth(warmUp = 60, runs = 100)
    void fillsACache(int size, LeakWatch leaks) {
      leaks.expectCollected(new Session());
      SESSIONS.add(0, new Session());
      SESSIONS.subList(Math.min(size, SESSIONS.size()), SESSIONS.size()).clear();
    }
  }

  @NoInstancesAfter(Closeable.class)
  static class Annotated extends Impatient {
    @Nested
    class Inner {
      @Test
      void leaksASubtype() {
        SESSIONS.add(new Session());
      }

      @Test
      void keepsInTheOuterInstance() {
        own = new Session();
      }
    }

    @Nested
    class Tidy {
      @Test
      void cleansUp() {
        SESSIONS.add(new Session());
      }

      @AfterEach
      void clear() {
        SESSIONS.clear();
      }
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class Shared extends Impatient {
    @Test
    void keepsInASharedInstance(LeakWatch leaks) {
      own = leaks.expectCollected(new Session());
    }
  }

  @ExtendWith(HeapStatsExtension.class)
  static class TooEarly {
    @BeforeAll
    static void setUp(LeakWatch leaks) {}

    @Test
    void neverRuns() {}
  }

  static class Busy {
    @RepeatedTest(40)
    void runs() throws InterruptedException {
      RUNNING.incrementAndGet();
      Thread.sleep(10);
      RUNNING.decrementAndGet();
    }
  }

  static class Alone {
    @RepeatedTest(3)
    @NoInstancesAfter(Void.class)
    void runs() throws InterruptedException {
      Thread.sleep(20);
      assertEquals(0, RUNNING.get());
    }
  }
}
