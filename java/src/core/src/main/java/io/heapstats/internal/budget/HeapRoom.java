package io.heapstats.internal.budget;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.snapshot.Digest;
import io.heapstats.internal.text.Text;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import java.util.stream.Collectors;

/** How much of the Java heap the library may take without harm to the application. */
public final class HeapRoom {
  private static final long LEAST_RESERVE = 2 << 20;
  private static final int RESERVE_PART = 32;

  /** Shenandoah keeps one part in so many for its own copies. */
  private static final int EVACUATION_PART = 20;

  private static final List<MemoryPoolMXBean> POOLS =
      ManagementFactory.getMemoryPoolMXBeans().stream()
          .filter(pool -> pool.getType() == MemoryType.HEAP)
          .collect(Collectors.toList());

  private HeapRoom() {}

  /** With garbage. It allocates nothing. */
  public static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** The last part of the heap, which the library leaves to the application. */
  static long reserve() {
    return Math.max(LEAST_RESERVE, Runtime.getRuntime().maxMemory() / RESERVE_PART);
  }

  /** The use at which an allocation fails. That can be well below the maximum heap. */
  static long capacity() {
    long max = Runtime.getRuntime().maxMemory();
    long fillable = 0;
    for (MemoryPoolMXBean pool : POOLS) {
      MemoryUsage usage = pool.getUsage();
      if (pool.getName().startsWith("Shenandoah")) {
        return max - max / EVACUATION_PART;
      }
      // No allocation goes into a survivor space, and Parallel's can be a ninth of the heap.
      fillable +=
          pool.getName().contains("Survivor") ? usage.getUsed() : Math.max(0, usage.getMax());
    }
    return Math.min(max, fillable);
  }

  /** What is in use, unless the last collections and the latest snapshot have all found less. */
  private static long live() {
    long collected = 0;
    for (MemoryPoolMXBean pool : POOLS) {
      MemoryUsage usage = pool.getCollectionUsage();
      collected += usage == null ? 0 : usage.getUsed();
    }
    Digest latest = Core.isStarted() ? Digest.ofLatestLive(0, 0) : null;
    return latest == null
        ? used()
        : Math.min(used(), Math.max(collected, latest.head.totalBytes()));
  }

  /** Whether so many live bytes leave the collector less than a quarter of the heap. */
  public static boolean isCrowdedWith(long live) {
    return live > capacity() / 4 * 3;
  }

  public static boolean fits(long bytes) {
    return live() + bytes + reserve() <= capacity();
  }

  /** Throws unless so many bytes {@link #fits fit}. */
  public static void require(long bytes) {
    if (!fits(bytes)) {
      throw new Failure(
          Failure.Kind.HEAP_FULL,
          Text.format(
              "That takes about %s of the Java heap for a moment, which is too full to spare it."
                  + " The verdict, the growth and the alerts need no such room, and a recording can"
                  + " be read in another JVM.",
              Text.bytes(bytes)));
    }
  }
}
