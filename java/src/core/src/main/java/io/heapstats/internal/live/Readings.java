package io.heapstats.internal.live;

import io.heapstats.Alert;
import io.heapstats.Growth;
import io.heapstats.HeapStatsMXBean;
import io.heapstats.Scope;
import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of the MXBean and of the metrics. */
public class Readings implements HeapStatsMXBean {
  @Override
  public long getLiveBytes() {
    return Totals.latest().bytes;
  }

  @Override
  public long getLiveInstances() {
    return Totals.latest().instances;
  }

  @Override
  public long getMaxHeapBytes() {
    return Runtime.getRuntime().maxMemory();
  }

  @Override
  public double getSnapshotAgeSeconds() {
    return Totals.latest().ageSeconds();
  }

  @Override
  public Map<String, Long> getTopClassBytes() {
    return Totals.latest().topBytes;
  }

  @Override
  public long getGrowthBytesPerMinute() {
    return growing().stream().mapToLong(Growth::bytesPerMinute).sum();
  }

  @Override
  public Map<String, Long> getTopGrowthBytesPerMinute() {
    return Totals.top(growing(), Growth::info, Growth::bytesPerMinute);
  }

  private static List<Growth> growing() {
    return Running.current().map(it -> it.monitor.growing()).orElse(Collections.emptyList());
  }

  @Override
  public boolean isLeaking() {
    return Running.current().map(it -> it.isLeaking.getAsBoolean()).orElse(false);
  }

  /** The part of the live bytes that the monitor has lately found to be held only softly. */
  public long softBytes() {
    return Running.current().map(it -> it.softBytes.getAsLong()).orElse(0L);
  }

  /** Whether a monitor runs and has stopped looking. */
  public boolean isBlind() {
    return Running.current().map(it -> it.sight.blindness()).isPresent();
  }

  @Override
  public Map<String, Long> getLastAlertMillis() {
    Map<String, Long> times = new TreeMap<>();
    for (Alert alert :
        Running.current().map(it -> it.monitor.alerts()).orElse(Collections.emptyList())) {
      times.put(alert.kind().name(), alert.time().toEpochMilli());
    }
    return times;
  }

  @Override
  public long getLoaderCount() {
    return Totals.latest().loaders;
  }

  @Override
  public long getUnloadedClassCount() {
    return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
  }

  @Override
  public long getPauseCount() {
    return Core.isStarted() ? Native.pauses()[0] : 0;
  }

  @Override
  public double getPauseSeconds() {
    return Core.isStarted() ? Native.pauses()[1] / 1e9 : 0;
  }

  @Override
  public String snapshot() {
    return OnDemand.get().snapshot(Scope.LIVE, false).toString();
  }
}
