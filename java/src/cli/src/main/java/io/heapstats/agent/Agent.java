package io.heapstats.agent;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapStatsException;
import io.heapstats.internal.SettingReader;
import io.heapstats.internal.Settings;
import io.heapstats.internal.Text;
import io.heapstats.internal.monitor.MonitorSettings;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** Starts a monitor from an agent's options, or serves a request of the command line. */
public final class Agent {
  /** Followed by the folder of a {@link Request}. */
  public static final String REQUEST = "request:";

  private static @Nullable HeapMonitor lasting;

  private Agent() {}

  public static void run(String options) throws IOException {
    if (options.startsWith(REQUEST)) {
      new Request(Paths.get(options.substring(REQUEST.length()))).serve();
    } else {
      keep(parse(options));
    }
  }

  /** From {@code name=value,name=value} to the settings' own names, whose values it has checked. */
  public static Map<String, String> parse(String options) {
    List<String> names = new ArrayList<>(MonitorSettings.NAMES);
    names.addAll(Settings.NAMES);
    Map<String, String> settings = new LinkedHashMap<>();
    for (String option : options.split(",", -1)) {
      String[] parts = option.split("=", 2);
      if (!option.trim().isEmpty()) {
        String name = MonitorSettings.nameAmong(names, parts[0]);
        if (parts.length < 2 || settings.put(name, parts[1].trim()) != null) {
          throw new HeapStatsException(
              Text.format("Give %s one value, as in %s=VALUE.", name, name));
        }
      }
    }
    Properties given = new Properties();
    settings.forEach((name, value) -> given.setProperty(SettingReader.PREFIX + name, value));
    Object[] unused = {new MonitorSettings(given::getProperty), new Settings(given::getProperty)};
    return settings;
  }

  /** The core's settings become system properties, as all copies of the library share one core. */
  static HeapMonitor start(Map<String, String> settings) {
    HeapMonitor.Builder builder = HeapMonitor.builder();
    settings.forEach(
        (name, value) -> {
          if (Settings.NAMES.contains(name)) {
            System.setProperty(SettingReader.PREFIX + name, value);
          } else {
            builder.set(name, value);
          }
        });
    return builder.start();
  }

  /** Replaces the monitor that an earlier call has left running. */
  static synchronized void keep(Map<String, String> settings) {
    stop();
    lasting = start(settings);
  }

  static synchronized void stop() {
    if (lasting != null) {
      lasting.close();
    }
    lasting = null;
  }
}
