package io.heapstats.internal.settings;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The {@code heapstats.*} settings, parsed. {@code docs/settings.md} lists them. */
public final class Settings {
  public static final List<String> NAMES =
      Collections.unmodifiableList(
          Arrays.asList(
              "engine",
              "hooks",
              "threads",
              "memory.budget",
              "pause.deadline",
              "cycle.deadline",
              "graph.idle",
              "tmpdir",
              "log.level",
              "log.file"));

  private static final int MAX_THREADS = 256;

  /** Which engines may run. */
  public enum Engines {
    /** The best that works on this JVM. */
    AUTO,
    PORTABLE,
    DIRECT
  }

  /** How much goes to the log, from the least to the most. */
  public enum Verbosity {
    OFF,
    ERROR,
    WARN,
    INFO,
    DEBUG,
    TRACE
  }

  public final Engines engine;

  public final boolean hooks;

  /** 0 for the default, which the native core works out. */
  public final long threads;

  /** In bytes; 0 as for {@link #threads}. */
  public final long memoryBudget;

  public final long pauseDeadlineNanos;
  public final long cycleDeadlineNanos;
  public final long graphIdleNanos;
  public final String tmpdir;

  public final Verbosity logLevel;

  /** Empty for stderr. */
  public final String logFile;

  public Settings(Lookup source) {
    SettingReader reader = new SettingReader(SettingReader.PREFIX, source);
    engine = reader.oneOf("engine", Engines.AUTO);
    hooks = reader.flag("hooks", true);
    threads = threads(reader);
    memoryBudget = reader.bytes("memory.budget", 0);
    pauseDeadlineNanos = reader.time("pause.deadline", 30);
    cycleDeadlineNanos = reader.time("cycle.deadline", 120);
    graphIdleNanos = reader.time("graph.idle", 300);
    tmpdir = reader.text("tmpdir", String.valueOf(source.get("java.io.tmpdir")));
    logLevel = reader.oneOf("log.level", Verbosity.WARN);
    logFile = reader.text("log.file", "");
  }

  private static long threads(SettingReader reader) {
    String value = reader.text("threads", "");
    int count = value.matches("\\d{1,3}") ? Integer.parseInt(value) : 0;
    if (!value.isEmpty() && (count < 1 || count > MAX_THREADS)) {
      throw reader.refused("threads", "a number from 1 to " + MAX_THREADS);
    }
    return count;
  }
}
