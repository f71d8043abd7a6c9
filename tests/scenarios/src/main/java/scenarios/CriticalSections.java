package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.daemon;
import static scenarios.Scenario.equal;

import io.heapstats.Engine;
import io.heapstats.HeapSnapshot;
import io.heapstats.HeapStats;
import io.heapstats.Leaks;
import io.heapstats.SnapshotOptions;
import java.lang.ref.WeakReference;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import scenarios.fixture.Jni;

/** Forced collections beside JNI critical sections: a long one, and many short ones. */
public final class CriticalSections {
  private static final int ROUNDS = 10;

  static Object held;

  private CriticalSections() {}

  static final class Old {}

  public static void main(String[] args) throws Exception {
    check(
        "a portable LIVE outlasts a critical section of a second",
        () -> {
          dropAnOldObject();
          daemon(() -> Jni.pin(new byte[8], 1000));
          await(Jni::isPinning);
          equal("dead objects", count(), 0);
        });
    daemon(CriticalSections::inflate);
    check(
        "a portable LIVE counts no old object that is dead",
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            dropAnOldObject();
            equal("dead objects", count(), 0);
          }
        });
    check(
        "an old object that is dead has no trace",
        () -> {
          for (int round = 0; round < ROUNDS; round++) {
            equal("the trace", Leaks.explain(dropAnOldObject()), Optional.empty());
          }
        });
  }

  private static long count() {
    HeapSnapshot snapshot = HeapStats.snapshot(SnapshotOptions.live().withEngine(Engine.PORTABLE));
    equal("engine", snapshot.engine(), Engine.PORTABLE);
    return snapshot.instancesOf(Old.class);
  }

  private static WeakReference<Object> dropAnOldObject() {
    held = new Old();
    WeakReference<Object> reference = new WeakReference<>(held);
    equal("live objects", count(), 1);
    held = null;
    return reference;
  }

  private static void inflate() throws DataFormatException {
    byte[] plain = new byte[1 << 20];
    byte[] packed = new byte[plain.length];
    Deflater deflater = new Deflater();
    deflater.setInput(plain);
    deflater.finish();
    int length = deflater.deflate(packed);
    Inflater inflater = new Inflater();
    while (true) {
      long start = System.nanoTime();
      inflater.reset();
      inflater.setInput(packed, 0, length);
      equal("inflated", inflater.inflate(plain), plain.length);
      LockSupport.parkNanos(Math.min(1_000_000, System.nanoTime() - start));
    }
  }
}
