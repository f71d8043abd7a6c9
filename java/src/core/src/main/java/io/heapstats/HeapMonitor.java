package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.monitor.Monitor;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.settings.SettingReader;
import io.heapstats.internal.text.Text;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Watches this JVM for as long as it runs, and says what keeps growing before the heap is full.
 *
 * <pre>{@code
 * HeapMonitor monitor =
 *     HeapMonitor.builder().recordTo(Paths.get("heapstats")).onAlert(log::warn).start();
 * }</pre>
 *
 * <p>It takes snapshots from the collections that mark the whole heap, and asks for more within a
 * pause budget. Its threads are daemons. An application that is undeployed must close it.
 */
public final class HeapMonitor implements AutoCloseable {
  private final Monitor monitor;

  private HeapMonitor(Monitor monitor) {
    this.monitor = monitor;
  }

  /** What a builder leaves open comes from the {@code heapstats.*} system properties. */
  public static Builder builder() {
    return new Builder();
  }

  /**
   * Up to 100 snapshots, oldest first and thinner with age. The monitor keeps them outside the Java
   * heap. Each call copies them in a packed form, and each is decoded on access.
   */
  public List<HeapSnapshot> history() {
    return Messages.view(translating(monitor.history()::copy), HeapSnapshot::new);
  }

  /**
   * Up to 12 profiles, oldest first and thinner with age. Each call copies them to the Java heap.
   */
  public List<HeapProfile> profiles() {
    return Messages.map(translating(monitor.profiles()::copy), HeapProfile::new);
  }

  /** The holders that keep growing, most gained first. It takes five snapshots to tell. */
  public List<Growth> growing() {
    return Messages.map(monitor.growing(), Growth::new);
  }

  /** The loaders whose classes' instances keep growing, each with its bytes a minute. */
  public Map<LoaderInfo, Long> growingLoaders() {
    Map<LoaderInfo, Long> rates = new LinkedHashMap<>();
    monitor.growingLoaders().forEach((loader, rate) -> rates.put(new LoaderInfo(loader), rate));
    return Collections.unmodifiableMap(rates);
  }

  /**
   * Up to 128 readings, oldest first and thinner with age. The last is at most a second old, unless
   * the heap is full.
   */
  public List<Figures> figures() {
    return Messages.map(monitor.figures(), Figures::new);
  }

  /** The latest 100 alerts, oldest first. */
  public List<Alert> alerts() {
    return Messages.map(monitor.alerts(), Alert::new);
  }

  /** What it cannot do on this JVM or just now, each with its reason. */
  public List<String> limitations() {
    try {
      return monitor.limitations();
    } catch (Failure failure) {
      throw HeapStatsException.of(failure);
    }
  }

  /**
   * Raises an alert if {@code loader} stays alive. A {@code URLClassLoader} that is closed, and a
   * loader of Tomcat's that is stopped, need no such call. It does not keep the loader alive.
   */
  public void expectUnload(ClassLoader loader) {
    long id = ClassTracker.loaderOf(Objects.requireNonNull(loader, "loader")).id();
    monitor.expectUnload(id);
  }

  /** Ends its threads and its recording. What it has found stays. Closing again does nothing. */
  @Override
  public void close() {
    HeapStatsException.translatingAction(monitor::close);
  }

  @Override
  public String toString() {
    return Text.format(
        "A monitor with %s, %s of growth, and %s.",
        Text.count(monitor.history().entries().size(), "snapshot"),
        Text.count(growing().size(), "finding"),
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
      String known = translating(() -> MonitorSettings.nameAmong(MonitorSettings.NAMES, name));
      values.put(SettingReader.PREFIX + known, Objects.requireNonNull(value, "value"));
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

    /**
     * Whether the incident of an {@code OutOfMemoryError} also saves the heap's graph, for {@link
     * HeapGraph#read}. It is off by default, and the file takes at most half of the record limit.
     */
    public Builder recordGraph(boolean save) {
      return set("record.graph", Boolean.toString(save));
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
      try {
        MonitorSettings settings =
            new MonitorSettings(name -> values.getOrDefault(name, System.getProperty(name, "")));
        return new HeapMonitor(
            Monitor.start(
                settings, alarm -> listeners.forEach(it -> alarm.addListener(Alert::new, it))));
      } catch (Failure failure) {
        throw HeapStatsException.of(failure);
      }
    }
  }
}
