package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;

import io.heapstats.HeapMonitor;
import scenarios.fixture.Jni;

/**
 * Threads of a native library come and go beside a monitor. A JVM that keeps a record of one that
 * has gone later writes to that thread's freed memory.
 */
public final class NativeThreads {
  /** Beside a monitor, malloc wanders by up to 2 MB. A record for each thread would be 11 MB. */
  private static final long NOISE_BYTES = 4 << 20;

  private NativeThreads() {}

  public static void main(String[] args) throws Exception {
    try (HeapMonitor monitor = HeapMonitor.builder().start()) {
      await(() -> !monitor.profiles().isEmpty());
      check(
          "the JVM keeps nothing of them",
          () -> NativeMemory.flat(() -> Jni.attachAndDetach(6000), NOISE_BYTES));
      Unburdened.checkSaysIfItTakesNoSamples(monitor);
    }
  }
}
