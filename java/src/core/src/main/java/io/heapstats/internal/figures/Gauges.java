package io.heapstats.internal.figures;

import static java.util.stream.Collectors.toList;

import io.heapstats.internal.calls.SystemMemory;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.settings.SettingReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/** What the JVM and the system say of this process. None of it pauses the application. */
public final class Gauges {
  private static final Pattern TRACKED_TOTAL = Pattern.compile("Total: .*committed=(\\d+)KB");
  private static final int READINGS_PER_SUMMARY = 60;

  public final long maxHeap = Runtime.getRuntime().maxMemory();

  private final List<String> flags = ManagementFactory.getRuntimeMXBean().getInputArguments();
  private final List<MemoryPoolMXBean> old = pools(".*(Old|Tenured).*");
  private final List<MemoryPoolMXBean> lasting = pools(".*(Old|Tenured).*|ZHeap|Shenandoah");
  private final List<MemoryPoolMXBean> metaspace = pools("Metaspace");
  private final List<BufferPoolMXBean> buffers =
      ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class);

  /** Some collectors have a bean for their cycles, and another for the pauses of those. */
  private final List<GarbageCollectorMXBean> collectors =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(bean -> !bean.getName().endsWith("Cycles"))
          .collect(toList());

  /** They count whole collections, of which a concurrent one has several pauses. */
  private final List<GarbageCollectorMXBean> cycles =
      ManagementFactory.getGarbageCollectorMXBeans().stream()
          .filter(bean -> bean.getName().endsWith("Cycles"))
          .collect(toList());

  private final boolean isCms =
      collectors.stream().anyMatch(it -> it.getName().equals("ConcurrentMarkSweep"));

  private final long maxDirect = maxDirect();
  private final boolean isTracked = flag("NativeMemoryTracking").matches("summary|detail");
  private long readings;
  private long tracked = -1;

  private static List<MemoryPoolMXBean> pools(String name) {
    List<MemoryPoolMXBean> all = ManagementFactory.getMemoryPoolMXBeans();
    return all.stream().filter(pool -> pool.getName().matches(name)).collect(toList());
  }

  /** The value of an {@code -XX} flag on the command line; empty if there is none. */
  private String flag(String name) {
    String start = "-XX:" + name + "=";
    return flags.stream()
        .filter(flag -> flag.startsWith(start))
        .reduce("", (earlier, flag) -> flag.substring(start.length()));
  }

  private long maxDirect() {
    String size = flag("MaxDirectMemorySize");
    boolean isPlain = size.matches("(?i)[1-9]\\d*[kmg]?");
    return isPlain ? new SettingReader("", name -> size).bytes("", maxHeap) : maxHeap;
  }

  /** With garbage; 0 if the collector has no generations. */
  public long oldBytes() {
    return old.isEmpty() ? 0 : old.get(0).getUsage().getUsed();
  }

  /** What the last collection of the old generation left there. */
  public long collectedOldBytes() {
    return lasting.stream()
        .map(MemoryPoolMXBean::getCollectionUsage)
        .filter(Objects::nonNull)
        .mapToLong(MemoryUsage::getUsed)
        .sum();
  }

  /** Whether even a young collection runs beside the application. */
  public boolean isConcurrent() {
    return !cycles.isEmpty();
  }

  /** The collections that have ended, young ones too. */
  public long finishedCollections() {
    return isConcurrent()
        ? cycles.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum()
        : collections();
  }

  /** The young collections of CMS, and -1 with any other collector. */
  public long youngCollectionsOfCms() {
    return isCms ? collectors.get(0).getCollectionCount() : -1;
  }

  private long collections() {
    return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }

  /** All that is known, apart from what snapshots tell. */
  public Map<Gauge, Long> read() {
    Map<Gauge, Long> figures = new EnumMap<>(Gauge.class);
    long committed = Runtime.getRuntime().totalMemory();
    figures.put(Gauge.HEAP_USED, committed - Runtime.getRuntime().freeMemory());
    figures.put(Gauge.HEAP_COMMITTED, committed);
    figures.put(Gauge.HEAP_MAX, maxHeap);
    for (MemoryPoolMXBean pool : metaspace) {
      figures.put(Gauge.METASPACE_USED, pool.getUsage().getUsed());
      figures.put(Gauge.METASPACE_COMMITTED, pool.getUsage().getCommitted());
      figures.put(Gauge.METASPACE_MAX, pool.getUsage().getMax());
    }
    figures.put(
        Gauge.CLASSES, (long) ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
    figures.put(Gauge.THREADS, (long) ManagementFactory.getThreadMXBean().getThreadCount());
    figures.put(Gauge.COLLECTIONS, collections());
    figures.put(
        Gauge.COLLECTION_MILLIS,
        collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum());
    SystemMemory memory = NativeMonitor.systemMemory();
    figures.put(Gauge.RESIDENT, memory.resident());
    figures.put(Gauge.HEAP_RESIDENT, memory.heapResident());
    figures.put(Gauge.CONTAINER_USED, memory.containerUsed());
    figures.put(Gauge.CONTAINER_LIMIT, memory.containerLimit());
    for (BufferPoolMXBean pool : buffers) {
      if (pool.getName().equals("direct")) {
        figures.put(Gauge.DIRECT_BYTES, pool.getMemoryUsed());
        figures.put(Gauge.DIRECT_BUFFERS, pool.getCount());
        figures.put(Gauge.DIRECT_MAX, maxDirect);
      } else {
        figures.merge(Gauge.MAPPED_BYTES, pool.getMemoryUsed(), Long::sum);
      }
    }
    if (isTracked && readings++ % READINGS_PER_SUMMARY == 0) {
      tracked = trackedBytes();
    }
    figures.put(Gauge.NATIVE_TRACKED, tracked);
    figures.values().removeIf(value -> value < 0);
    return figures;
  }

  private static long trackedBytes() {
    try {
      Object summary =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "vmNativeMemory",
                  new Object[] {new String[] {"summary", "scale=KB"}},
                  new String[] {String[].class.getName()});
      Matcher total = TRACKED_TOTAL.matcher(String.valueOf(summary));
      return total.find() ? Long.parseLong(total.group(1)) << 10 : -1;
    } catch (JMException noSuchCommand) {
      return -1;
    }
  }
}
