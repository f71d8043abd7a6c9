package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Daemons;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.NativeRecorder;
import io.heapstats.internal.SettingReader;
import io.heapstats.internal.Text;
import io.heapstats.internal.live.Running;
import io.heapstats.internal.monitor.MonitorSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches this JVM for as long as it runs, and says what keeps growing before the heap is full.
 *
 * <pre>{@code
 * HeapMonitor monitor =
 *     HeapMonitor.builder().recordTo(Paths.get("heapstats")).onAlert(log::warn).start();
 * }</pre>
 *
 * <p>It takes a snapshot from each collection that marks the whole heap, and asks for more within a
 * pause budget. Its threads are daemons. An application that is undeployed must close it.
 */
public final class HeapMonitor implements AutoCloseable {
  private static final long CLOSING_MILLIS = 30_000;
  private static final int SAMPLES_PER_HEAP = 1024;
  private static final int LEAST_SAMPLING_INTERVAL = 256 << 10;
  private static final int MOST_SAMPLING_INTERVAL = 4 << 20;

  private final MonitorLoop loop;
  private final Running running;
  private final List<String> limitations = new ArrayList<>();
  private @Nullable Thread thread;
  private boolean isSampling;

  private HeapMonitor(MonitorSettings settings) {
    loop = new MonitorLoop(settings);
    running =
        new Running(
            this,
            loop.pauses.budget,
            loop.pauses.history,
            loop.sight,
            loop.growth::isLeaking,
            () -> loop.soft.bytes(MonitorLoop.now()));
  }

  /** What a builder leaves open comes from the {@code heapstats.*} system properties. */
  public static Builder builder() {
    return new Builder();
  }

  private synchronized void start(
      MonitorSettings settings, List<Consumer<? super Alert>> listeners) {
    listeners.forEach(loop.alarm::addListener);
    whyNoCollections().ifPresent(it -> NativeMonitor.log(true, it));
    loop.pauses.subscribe();
    String whyTooLate = loop.recorder.isOn() ? NativeRecorder.whyTooLate() : null;
    if (whyTooLate != null) {
      limit(
          true,
          "A flag may end the JVM before an OutOfMemoryError has its incident. " + whyTooLate);
    }
    if (settings.allocationSites) {
      startSampling();
    }
    thread = Daemons.create("heapstats-monitor", loop::run, null);
    thread.start();
    running.enlist();
  }

  /** The hooks can also switch themselves off later. */
  private static Optional<String> whyNoCollections() {
    return Core.start().whyNotHooks().map("Collections give the monitor no snapshots. "::concat);
  }

  private void startSampling() {
    long interval = Runtime.getRuntime().maxMemory() / SAMPLES_PER_HEAP;
    try {
      NativeMonitor.startSampling(
          (int) Math.max(LEAST_SAMPLING_INTERVAL, Math.min(MOST_SAMPLING_INTERVAL, interval)));
      isSampling = true;
    } catch (HeapStatsException e) {
      limit(false, "Alerts will have no allocation sites. " + e.getMessage());
    }
  }

  private void limit(boolean isWarning, String limitation) {
    limitations.add(limitation);
    NativeMonitor.log(isWarning, limitation);
  }

  /**
   * Up to 100 snapshots, oldest first and thinner with age. The monitor keeps them outside the Java
   * heap. Each call copies them in a packed form, and each is decoded on access.
   */
  public List<HeapSnapshot> history() {
    return loop.pauses.history.copy();
  }

  /** The classes that keep growing, most gained first. It takes five snapshots to tell. */
  public List<Growth> growing() {
    return loop.growth.growing();
  }

  /** The loaders whose classes' instances keep growing, each with its bytes a minute. */
  public Map<LoaderInfo, Long> growingLoaders() {
    return loop.growth.growingLoaders();
  }

  /**
   * Up to 128 readings, oldest first and thinner with age. The last is at most a second old, unless
   * the heap is full.
   */
  public List<Figures> figures() {
    return loop.outside.history();
  }

  /** The latest 100 alerts, oldest first. */
  public List<Alert> alerts() {
    return loop.alarm.raised();
  }

  /** What it cannot do on this JVM or just now, each with its reason. */
  public List<String> limitations() {
    List<String> all = new ArrayList<>();
    Stream.of(loop.sight.blindness(), loop.sight.failure(), loop.recorder.failure())
        .filter(Objects::nonNull)
        .forEach(all::add);
    whyNoCollections().ifPresent(all::add);
    all.addAll(limitations);
    return Collections.unmodifiableList(all);
  }

  /**
   * Raises an alert if {@code loader} stays alive. A {@code URLClassLoader} that is closed, and a
   * loader of Tomcat's that is stopped, need no such call. It does not keep the loader alive.
   */
  public void expectUnload(ClassLoader loader) {
    long id = ClassTracker.loaderOf(Objects.requireNonNull(loader, "loader")).id();
    loop.loaders.expectUnload(id, MonitorLoop.now());
  }

  /** Ends its threads and its recording. What it has found stays. Closing again does nothing. */
  @Override
  public synchronized void close() {
    running.retire();
    loop.stop();
    try {
      if (thread != null) {
        thread.join(CLOSING_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (isSampling) {
      isSampling = false;
      NativeMonitor.stopSampling();
    }
  }

  @Override
  public String toString() {
    return Text.format(
        "A monitor with %s, %s that grow, and %s.",
        Text.count(loop.pauses.history.entries().size(), "snapshot"),
        Text.count(growing().size(), "class"),
        Text.count(alerts().size(), "alert"));
  }

  /** Each setting is named as its system property: {@code recordTo} is {@code record.to}. */
  public static final class Builder {
    private final Map<String, String> values = new HashMap<>();
    private final List<Consumer<? super Alert>> listeners = new ArrayList<>();

    private Builder() {}

    /**
     * Sets any of the monitor's settings from text, as in {@code set("interval", "2min")}.
     *
     * @throws HeapStatsException if there is no such setting; the message lists those that exist
     */
    public synchronized Builder set(String name, String value) {
      values.put(
          SettingReader.PREFIX + MonitorSettings.nameAmong(MonitorSettings.NAMES, name),
          Objects.requireNonNull(value, "value"));
      return this;
    }

    /** Adds a listener. It runs on a thread of its own, as that of a {@link Subscription} does. */
    public synchronized Builder onAlert(Consumer<? super Alert> listener) {
      listeners.add(Objects.requireNonNull(listener, "listener"));
      return this;
    }

    /** The folder for a {@link Recording}. It is made if need be, and JVMs may share it. */
    public Builder recordTo(Path folder) {
      return set("record.to", folder.toAbsolutePath().toString());
    }

    /** The most bytes of all recordings in that folder; 256 MB by default. */
    public Builder recordLimit(long bytes) {
      return set("record.limit", Long.toString(bytes));
    }

    /** The longest time between snapshots; 5 minutes by default. */
    public Builder interval(Duration interval) {
      return time("interval", interval);
    }

    /** The share of the time that it may stop the application, in percent; 1 by default. */
    public Builder pauseBudget(double percent) {
      return percent("pause.budget", percent);
    }

    /** The longest pause that it may cause; 1 second by default. */
    public Builder pauseLimit(Duration limit) {
      return time("pause.limit", limit);
    }

    /** Whether it asks for snapshots at all. By default it does. */
    public Builder requestSnapshots(boolean request) {
      return set("request.snapshots", Boolean.toString(request));
    }

    /** Growth that lasts so long raises an alert even while there is room; 1 hour by default. */
    public Builder growthPeriod(Duration period) {
      return time("growth.period", period);
    }

    /** The live share of the heap that raises an alert, in percent; 80 by default. */
    public Builder heapThreshold(double percent) {
      return percent("heap.threshold", percent);
    }

    /** One class's share of the heap that raises an alert, in percent; 60 by default. */
    public Builder classThreshold(double percent) {
      return percent("class.threshold", percent);
    }

    /** The share of {@code MaxMetaspaceSize} that raises an alert, in percent; 80 by default. */
    public Builder metaspaceThreshold(double percent) {
      return percent("metaspace.threshold", percent);
    }

    /** The share of the container's limit past which a rise raises an alert; 80 by default. */
    public Builder containerThreshold(double percent) {
      return percent("container.threshold", percent);
    }

    /**
     * Whether it samples allocations. Only one agent in a JVM can, so turn it off for a profiler.
     */
    public Builder allocationSites(boolean sample) {
      return set("allocation.sites", Boolean.toString(sample));
    }

    private Builder time(String name, Duration time) {
      return set(name, time.toMillis() + "ms");
    }

    private Builder percent(String name, double percent) {
      return set(name, Text.format("%.4f%%", percent));
    }

    /**
     * Starts a monitor. A folder that cannot be written gives a warning in the log, and no error.
     *
     * @throws HeapStatsException if a setting is bad, or the library cannot run here
     */
    public synchronized HeapMonitor start() {
      MonitorSettings settings =
          new MonitorSettings(name -> values.getOrDefault(name, System.getProperty(name, "")));
      HeapMonitor monitor = new HeapMonitor(settings);
      try {
        monitor.start(settings, listeners);
      } catch (RuntimeException | Error e) {
        monitor.close();
        monitor.loop.release();
        throw e;
      }
      return monitor;
    }
  }
}
