package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;

import io.heapstats.HeapMonitor;
import scenarios.fixture.Jni;
import scenarios.fixture.ThisJvm;

/**
 * Threads of a native library come and go beside a monitor. A JVM that keeps a record of one that
 * has gone later writes to that thread's freed memory.
 */
public final class NativeThreads {
  private NativeThreads() {}

  public static void main(String[] args) throws Exception {
    try (HeapMonitor monitor = HeapMonitor.builder().start()) {
      await(() -> !monitor.profiles().isEmpty());
      check(
          "the JVM keeps nothing of them",
          () -> NativeMemory.flat(() -> Jni.attachAndDetach(2000)));
      String limitations = monitor.limitations().toString();
      check(
          "the monitor says if it has no samples",
          () ->
              equal(
                  limitations, limitations.contains("no allocation sites"), !ThisJvm.HAS_SAMPLES));
    }
  }
}
