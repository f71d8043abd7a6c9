package io.heapstats.internal.live;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.monitor.Monitor;
import io.heapstats.internal.monitor.RunningMonitors;
import io.heapstats.internal.snapshot.ClassCount;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The figures of the MXBean and of the metrics. The public {@code HeapStatsMXBean} explains its
 * own.
 */
public final class Readings {
  // With these, a JVM has at most 49 series, and 50 is the bound that the metrics promise.
  private static final int LARGEST_HOLDERS = 5;
  private static final int GROWING_HOLDERS = 4;

  public long getLiveBytes() {
    return Totals.latest().bytes;
  }

  public long getLiveInstances() {
    return Totals.latest().instances;
  }

  public long getMaxHeapBytes() {
    return Runtime.getRuntime().maxMemory();
  }

  public double getSnapshotAgeSeconds() {
    return Totals.latest().ageSeconds();
  }

  public Map<String, Long> getTopClassBytes() {
    return Totals.latest().topBytes;
  }

  public long getGrowthBytesPerMinute() {
    return growing().stream().mapToLong(it -> it.rise.perMinute).sum();
  }

  public Map<String, Long> getTopGrowthBytesPerMinute() {
    List<ClassCount> rates = new ArrayList<>();
    growing()
        .forEach(
            it ->
                it.classes.forEach(
                    row -> rates.add(new ClassCount(row.type, 0, it.perMinute(row)))));
    return Totals.top(rates, it -> it.type, it -> it.bytes);
  }

  public Map<String, Long> getTopHolderBytes() {
    return Totals.top(
        RunningMonitors.current().map(Monitor::largestHolders).orElse(Collections.emptyMap()),
        LARGEST_HOLDERS);
  }

  public Map<String, Long> getTopHolderGrowthBytesPerMinute() {
    Map<String, Long> rates = new HashMap<>();
    for (Growing growth : growing()) {
      if (growth.holder != null) {
        rates.put(growth.holder, growth.rise.perMinute);
      }
    }
    return Totals.top(rates, GROWING_HOLDERS);
  }

  private static List<Growing> growing() {
    return RunningMonitors.current().map(Monitor::growing).orElse(Collections.emptyList());
  }

  public boolean isLeaking() {
    return RunningMonitors.current().map(Monitor::isLeaking).orElse(false);
  }

  /** The part of the live bytes that the monitor has lately found to be held only softly. */
  public long softBytes() {
    return RunningMonitors.current().map(Monitor::softBytes).orElse(0L);
  }

  /** Whether a monitor runs and has stopped looking. */
  public boolean isBlind() {
    return RunningMonitors.current().flatMap(Monitor::blindness).isPresent();
  }

  public Map<String, Long> getLastAlertMillis() {
    Map<String, Long> times = new TreeMap<>();
    for (RaisedAlert alert :
        RunningMonitors.current().map(Monitor::alerts).orElse(Collections.emptyList())) {
      times.put(alert.notice.kind.name(), alert.atMillis);
    }
    return times;
  }

  public long getLoaderCount() {
    return Totals.latest().loaders;
  }

  public long getUnloadedClassCount() {
    return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
  }

  public long getPauseCount() {
    return Core.isStarted() ? Native.pauseTotals().count() : 0;
  }

  public double getPauseSeconds() {
    return Core.isStarted() ? Native.pauseTotals().nanos() / 1e9 : 0;
  }
}
