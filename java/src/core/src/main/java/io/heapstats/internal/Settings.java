package io.heapstats.internal;

import io.heapstats.Engine;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
              "tmpdir",
              "log.level",
              "log.file"));

  private static final int MAX_THREADS = 256;
  private static final List<String> LOG_LEVELS =
      Arrays.asList("off", "error", "warn", "info", "debug", "trace");

  /** Null for the best that works. */
  final @Nullable Engine engine;

  final boolean hooks;

  /** 0 for the default, which the native core works out. */
  final long threads;

  /** In bytes; 0 as for {@link #threads}. */
  final long memoryBudget;

  final long pauseDeadlineNanos;
  final long cycleDeadlineNanos;
  final String tmpdir;

  /** From 0 for off to 5 for trace. */
  final int logLevel;

  /** Empty for stderr. */
  final String logFile;

  /** For tests: {@code self-check}, {@code panic}, or empty. */
  final String fault;

  public Settings(Lookup source) {
    SettingReader reader = new SettingReader(SettingReader.PREFIX, source);
    int chosen = reader.oneOf("engine", "auto", Arrays.asList("auto", "portable", "direct"));
    engine = chosen == 0 ? null : chosen == 1 ? Engine.PORTABLE : Engine.DIRECT;
    hooks = reader.flag("hooks", true);
    threads = threads(reader);
    memoryBudget = reader.bytes("memory.budget", 0);
    pauseDeadlineNanos = reader.time("pause.deadline", 30);
    cycleDeadlineNanos = reader.time("cycle.deadline", 120);
    tmpdir = reader.text("tmpdir", String.valueOf(source.get("java.io.tmpdir")));
    logLevel = reader.oneOf("log.level", "warn", LOG_LEVELS);
    logFile = reader.text("log.file", "");
    fault = reader.text("internal.fault", "");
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
