package bench;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** How long all cores take just to read so much memory, which no walk of it can beat by much. */
final class Floor {
  private static final int RUNS = 7;
  private static final int LINE_BYTES = 64;

  /** A core that reads at one place only waits for memory at the start of each page. */
  private static final int PLACES = 8;

  /** Far more than the caches hold. The time for a larger heap is scaled up. */
  private static final int MAX_BYTES = 1 << 30;

  private Floor() {}

  static Samples ofReading(long bytes) {
    int size = (int) Math.min(bytes, MAX_BYTES);
    ByteBuffer memory = ByteBuffer.allocateDirect(size);
    int cores = Runtime.getRuntime().availableProcessors();
    AtomicLong sum = new AtomicLong();
    Samples millis = new Samples();
    for (int run = 0; run < RUNS; run++) {
      long start = System.nanoTime();
      IntStream.range(0, cores)
          .parallel()
          .forEach(core -> sum.addAndGet(read(memory, size / cores * core, size / cores)));
      millis.add((System.nanoTime() - start) / 1e6 * bytes / size);
    }
    return millis;
  }

  private static long read(ByteBuffer memory, int from, int bytes) {
    long sum = 0;
    int stretch = bytes / PLACES;
    for (int at = from; at < from + stretch; at += LINE_BYTES) {
      for (int place = 0; place < PLACES; place++) {
        sum += memory.get(at + place * stretch);
      }
    }
    return sum;
  }
}
