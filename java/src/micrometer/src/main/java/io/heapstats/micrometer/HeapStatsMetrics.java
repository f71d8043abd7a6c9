package io.heapstats.micrometer;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.live.Readings;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The figures of {@link io.heapstats.HeapStatsMXBean} as meters, in fewer than 50 series at a time.
 * They come from the running {@link io.heapstats.HeapMonitor}, and reading them pauses nothing.
 *
 * <pre>{@code
 * HeapMonitor monitor = HeapMonitor.builder().start();
 * new HeapStatsMetrics().bindTo(registry);
 * }</pre>
 *
 * <p>A daemon thread keeps the top classes and holders up to date. An application that is
 * undeployed must close it.
 */
public final class HeapStatsMetrics implements MeterBinder, AutoCloseable {
  /** Meters hold their source weakly. */
  private static final Readings READINGS = new Readings();

  private final Refresher refresher = new Refresher();

  /** It loads and starts nothing. */
  public HeapStatsMetrics() {}

  @Override
  public void bindTo(MeterRegistry registry) {
    gauge(registry, "live", "bytes", "In live objects", Readings::getLiveBytes);
    gauge(registry, "soft", "bytes", "Of the live ones, held only softly", Readings::softBytes);
    gauge(registry, "live.objects", null, "Live objects", Readings::getLiveInstances);
    gauge(
        registry,
        "heap.limit",
        "bytes",
        "The most that the heap can have",
        Readings::getMaxHeapBytes);
    gauge(
        registry,
        "snapshot.age",
        "seconds",
        "Since the latest snapshot",
        Readings::getSnapshotAgeSeconds);
    gauge(
        registry, "blind", null, "1 while the monitor is not looking", it -> it.isBlind() ? 1 : 0);
    gauge(registry, "loaders", null, "Class loaders", Readings::getLoaderCount);
    gauge(
        registry,
        "leaking",
        null,
        "1 while growth that has raised an alert goes on",
        it -> it.isLeaking() ? 1 : 0);
    gauge(
        registry,
        "growth",
        "bytes.per.second",
        "Of all that keeps growing",
        it -> it.getGrowthBytesPerMinute() / 60.0);
    FunctionCounter.builder("heapstats.unloaded.classes", READINGS, Readings::getUnloadedClassCount)
        .description("Since the JVM started")
        .register(registry);
    FunctionTimer.builder(
            "heapstats.pauses",
            READINGS,
            Readings::getPauseCount,
            Readings::getPauseSeconds,
            TimeUnit.SECONDS)
        .description("For which HeapStats has stopped the application")
        .register(registry);

    rows(
        MultiGauge.builder("heapstats.class.live")
            .baseUnit("bytes")
            .description("The ten largest classes")
            .register(registry),
        "class",
        READINGS::getTopClassBytes,
        1);
    rows(
        MultiGauge.builder("heapstats.class.growth")
            .baseUnit("bytes.per.second")
            .description("The ten classes that grow fastest")
            .register(registry),
        "class",
        READINGS::getTopGrowthBytesPerMinute,
        60);
    rows(
        MultiGauge.builder("heapstats.holder.live")
            .baseUnit("bytes")
            .description("The five largest holders in the monitor's latest profile")
            .register(registry),
        "holder",
        READINGS::getTopHolderBytes,
        1);
    rows(
        MultiGauge.builder("heapstats.holder.growth")
            .baseUnit("bytes.per.second")
            .description("The four holders that grow fastest")
            .register(registry),
        "holder",
        READINGS::getTopHolderGrowthBytesPerMinute,
        60);
    rows(
        MultiGauge.builder("heapstats.last.alert")
            .baseUnit("seconds")
            .description("When each kind of alert was last raised, since 1970")
            .register(registry),
        "kind",
        READINGS::getLastAlertMillis,
        1000);
  }

  /** A figure below zero is not known yet. */
  private static void gauge(
      MeterRegistry registry,
      String name,
      @Nullable String unit,
      String description,
      ToDoubleFunction<Readings> figure) {
    ToDoubleFunction<Readings> known =
        it -> figure.applyAsDouble(it) < 0 ? Double.NaN : figure.applyAsDouble(it);
    Gauge.builder("heapstats." + name, READINGS, known)
        .baseUnit(unit)
        .description(description)
        .register(registry);
  }

  /** A row that leaves the map leaves the registry. */
  private void rows(
      MultiGauge gauge, String tag, Supplier<Map<String, Long>> figures, double divisor) {
    Runnable refresh =
        () -> {
          try {
            List<MultiGauge.Row<?>> rows = new ArrayList<>();
            for (String key : figures.get().keySet()) {
              rows.add(
                  MultiGauge.Row.of(
                      Tags.of(tag, key), figures, it -> it.get().getOrDefault(key, 0L) / divisor));
            }
            gauge.register(rows);
          } catch (Failure | OutOfMemoryError heapIsFullForNow) {
            return;
          }
        };
    refresh.run();
    refresher.add(refresh);
  }

  /** Ends its thread. The meters stay in their registries. */
  @Override
  public void close() {
    refresher.close();
  }
}
