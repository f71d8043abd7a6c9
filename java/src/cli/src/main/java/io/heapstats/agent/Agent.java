package io.heapstats.agent;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Results;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.settings.Lookup;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.settings.SettingReader;
import io.heapstats.internal.settings.Settings;
import io.heapstats.internal.text.Text;
import io.heapstats.web.internal.JdkServer;
import io.heapstats.web.internal.LiveSource;
import io.heapstats.web.internal.ServerSettings;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Starts a monitor from an agent's options, or serves a request of the command line. */
public final class Agent {
  /** Followed by the folder of a {@link Request}. */
  public static final String REQUEST = "request:";

  /** What ends each thing that has been left running. */
  private static final Deque<Runnable> LASTING = new ArrayDeque<>();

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
    try {
      return checked(options);
    } catch (Failure failure) {
      throw Results.of(failure);
    }
  }

  private static Map<String, String> checked(String options) {
    List<String> names = new ArrayList<>(MonitorSettings.NAMES);
    names.addAll(Settings.NAMES);
    names.addAll(ServerSettings.NAMES);
    names.add("jmx");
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
    Lookup given = sourceOf(settings);
    // An address starts the JDK's networking, after which the application can no longer set it up.
    boolean hasServer = ServerSettings.NAMES.stream().anyMatch(settings::containsKey);
    Object[] unused = {
      new MonitorSettings(given),
      new Settings(given),
      hasServer ? new ServerSettings(given) : given,
      wantsJmx(given)
    };
    return settings;
  }

  private static Lookup sourceOf(Map<String, String> settings) {
    return name -> settings.get(name.replace(SettingReader.PREFIX, ""));
  }

  private static boolean wantsJmx(Lookup source) {
    return new SettingReader(SettingReader.PREFIX, source).flag("jmx", false);
  }

  /** The core's settings become system properties, as all copies of the library share one core. */
  static HeapMonitor start(Map<String, String> settings) {
    HeapMonitor.Builder builder = HeapMonitor.builder();
    settings.forEach(
        (name, value) -> {
          if (Settings.NAMES.contains(name)) {
            System.setProperty(SettingReader.PREFIX + name, value);
          } else if (MonitorSettings.NAMES.contains(name)) {
            builder.set(name, value);
          }
        });
    return builder.start();
  }

  /** Replaces the monitor, MXBean and endpoint that an earlier call has left running. */
  static synchronized void keep(Map<String, String> settings) {
    stop();
    LASTING.push(start(settings)::close);
    Lookup source = sourceOf(settings).orSystemProperty();
    try {
      if (wantsJmx(source)) {
        LASTING.push(HeapStats.registerMXBean()::close);
      }
      if (!new SettingReader(SettingReader.PREFIX, source).text("web.port", "").isEmpty()) {
        LASTING.push(new JdkServer(new ServerSettings(source), new LiveSource())::close);
      }
    } catch (Failure failure) {
      stop();
      throw Results.of(failure);
    } catch (HeapStatsException e) {
      stop();
      throw e;
    }
  }

  static synchronized void stop() {
    while (!LASTING.isEmpty()) {
      LASTING.pop().run();
    }
  }
}
