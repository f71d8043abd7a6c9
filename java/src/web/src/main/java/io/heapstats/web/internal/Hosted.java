package io.heapstats.web.internal;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.Subscription;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.monitor.RunningMonitors;
import io.heapstats.internal.settings.Lookup;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.settings.SettingReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The endpoint inside a server of the application's, with a monitor that lasts as long. */
public final class Hosted implements AutoCloseable {
  public final Routes routes;

  private final LiveSource source;
  private @Nullable HeapMonitor monitor;
  private @Nullable Subscription bean;

  /**
   * What goes wrong is only logged, as it must not keep the application from starting.
   *
   * @param settings by their names as system properties, which they override
   */
  public Hosted(Lookup settings, Consumer<String> log) {
    try {
      Core.configure(settings);
      SettingReader reader = new SettingReader(SettingReader.PREFIX, settings.orSystemProperty());
      if (reader.flag("monitor", true) && !RunningMonitors.current().isPresent()) {
        HeapMonitor.Builder builder = HeapMonitor.builder();
        MonitorSettings.NAMES.forEach(name -> builder.set(name, reader.text(name, "")));
        monitor = builder.start();
      }
      bean = reader.flag("jmx", false) ? HeapStats.registerMXBean() : null;
    } catch (RuntimeException e) {
      log.accept("HeapStats has started only in part. " + e.getMessage());
    }
    source = new LiveSource();
    routes = new Routes(source);
  }

  @Override
  public void close() {
    source.close();
    if (bean != null) {
      bean.close();
    }
    if (monitor != null) {
      monitor.close();
    }
  }
}
