package io.heapstats.internal;

import io.heapstats.Engine;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This copy of the jar's hold on the native core. */
public final class Core {
  private static volatile @Nullable Core started;

  private final Settings settings;
  private final String runId;
  private final int release;
  private final @Nullable String whyUntested;
  private volatile boolean proved;

  private Core() {
    settings = new Settings(System::getProperty);
    NativeLibrary.load(settings.tmpdir);
    Native.start(System.getProperty("java.version"), settings.logLevel, settings.logFile);
    runId = Native.runId();
    release = Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    whyUntested = Native.whyUntested(release);
  }

  /** Loads and starts the core at the first call. After a failure the next call tries again. */
  public static synchronized Core start() {
    Core core = started;
    if (core == null) {
      core = new Core();
      started = core;
    }
    return core;
  }

  /** Whether the core has been started, and this is the run of that id. It loads nothing. */
  public static boolean isRun(String runId) {
    Core core = started;
    return core != null && core.runId.equals(runId);
  }

  /** Why the direct engine is not the default, if it is not. */
  public Optional<String> whyNotDirect() {
    if (settings.engine == Engine.PORTABLE) {
      return Optional.of("It is switched off by heapstats.engine=portable.");
    }
    if (settings.engine == null && whyUntested != null) {
      return Optional.of(whyUntested);
    }
    prove();
    return Optional.ofNullable(Native.whyNotDirect());
  }

  /**
   * How a walk is to run, as {@code request} in {@code entry.rs} reads it.
   *
   * @param forced the caller's choice of engine, if any
   */
  public long[] request(@Nullable Engine forced) {
    Engine engine = forced != null ? forced : settings.engine;
    long choice = engine == Engine.DIRECT ? 1 : engine == null && whyUntested == null ? -1 : 0;
    if (choice != 0) {
      prove();
    }
    long panic = settings.fault.equals("panic") ? 1 : 0;
    return new long[] {
      choice, settings.threads, settings.memoryBudget, settings.deadlineNanos, panic
    };
  }

  private void prove() {
    if (!proved) {
      Canaries.prove(release, settings.fault.equals("self-check"));
      proved = true;
    }
  }
}
