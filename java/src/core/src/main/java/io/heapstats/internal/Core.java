package io.heapstats.internal;

import io.heapstats.Engine;
import io.heapstats.HeapStatsException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** This copy of the jar's hold on the native core. */
public final class Core {
  private static final String SWITCHED_OFF = "It is switched off by heapstats.engine=portable.";

  private static final int ROOM_PIECES = 64;
  private static final int ROOM_PIECE_BYTES = 32 << 10;

  /**
   * Each cycle must count it. It is of a class that nobody else uses, and that all copies share.
   */
  private static final Object CANARY = new Void[0][0][0][0][0];

  private static volatile @Nullable Core started;

  /** What a host has given in place of system properties. */
  private static final Map<String, String> GIVEN = new HashMap<>();

  @SuppressWarnings("unused") // The write is what keeps the allocation from being optimized away.
  private static volatile @Nullable Object room;

  private final Settings settings;
  private final String runId;
  private final int release;
  private final @Nullable String whyUntested;
  private final boolean hooksServeAllScopes;
  private volatile boolean proved;
  private volatile boolean provedForGraphs;
  private volatile boolean probed;

  private Core() {
    settings = new Settings(((Lookup) GIVEN::get).orSystemProperty());
    NativeLibrary.load(settings.tmpdir);
    release = Integer.parseInt(System.getProperty("java.specification.version").replace("1.", ""));
    Native.start(System.getProperty("java.version"), release, settings.logLevel, settings.logFile);
    runId = Native.runId();
    hooksServeAllScopes = Native.countsLiveByHook();
    whyUntested = Native.whyUntested(release);
  }

  /**
   * Has this copy of the jar take its settings from {@code source}, where that has them. It is of
   * no effect once the core has started. Other copies, and the system properties, stay as they are.
   */
  public static synchronized void configure(Lookup source) {
    GIVEN.clear();
    for (String name : Settings.NAMES) {
      Optional.ofNullable(source.get(SettingReader.PREFIX + name))
          .ifPresent(value -> GIVEN.put(SettingReader.PREFIX + name, value));
    }
  }

  /** Loads and starts the core at the first call. After a failure the next call tries again. */
  public static synchronized Core start() {
    Core core = started;
    if (core == null) {
      requireRoom();
      core = new Core();
      started = core;
    }
    return core;
  }

  /**
   * A class whose initializer runs out of memory is broken for good, and starting initializes many,
   * some of them the JDK's. So the {@code OutOfMemoryError} had better come from here.
   */
  private static void requireRoom() {
    room = new byte[ROOM_PIECES][ROOM_PIECE_BYTES];
    room = null;
  }

  /** Whether the core has been started, and this is the run of that id. It loads nothing. */
  public static boolean isRun(String runId) {
    Core core = started;
    return core != null && core.runId.equals(runId);
  }

  /** Whether this copy of the jar has started the core. */
  public static boolean isStarted() {
    return started != null;
  }

  /** Why the direct engine is not the default, if it is not. Graphs have a proof of their own. */
  public Optional<String> whyNotDirect(boolean forGraphs) {
    if (settings.engine == Engine.PORTABLE) {
      return Optional.of(SWITCHED_OFF);
    }
    if (settings.engine == null && whyUntested != null) {
      return Optional.of(whyUntested);
    }
    proveDirect(forGraphs);
    return Optional.ofNullable(Native.whyNotDirect(forGraphs));
  }

  /** Why the collector cannot be hooked, if it cannot. */
  public Optional<String> whyNotHooks() {
    if (settings.engine == Engine.PORTABLE) {
      return Optional.of(SWITCHED_OFF);
    } else if (!settings.hooks) {
      return Optional.of("It is switched off by heapstats.hooks=false.");
    }
    probeHooks();
    return Optional.ofNullable(Native.whyNotHooks());
  }

  /**
   * How a snapshot or census is to run, as {@code request} in {@code entry/mod.rs} reads it.
   *
   * @param forced the caller's choice of engine, if any
   */
  public long[] request(@Nullable Engine forced) {
    Engine engine = forced != null ? forced : settings.engine;
    if (engine == Engine.GC_HOOK || (engine == null && hooksServeAllScopes && settings.hooks)) {
      probeHooks();
    }
    return request(engine, false);
  }

  /** As {@link #request}, for a graph. */
  public long[] graphRequest() {
    return request(settings.engine, true);
  }

  private long[] request(@Nullable Engine engine, boolean forGraphs) {
    if (engine == Engine.DIRECT || (engine == null && whyUntested == null)) {
      proveDirect(forGraphs);
    }
    long best = settings.hooks ? -1 : 3;
    long choice =
        engine == null ? best : engine == Engine.PORTABLE ? 0 : engine == Engine.DIRECT ? 1 : 2;
    return new long[] {
      engine == null && whyUntested != null ? 0 : choice,
      settings.threads,
      settings.memoryBudget,
      settings.pauseDeadlineNanos,
      settings.cycleDeadlineNanos,
      settings.fault.equals("panic") ? 1 : 0
    };
  }

  /** {@code request}, with a pause of no more than {@code nanos}. */
  public static long[] within(long[] request, long nanos) {
    long[] limited = request.clone();
    limited[3] = Math.min(request[3], nanos);
    return limited;
  }

  /** Whether a live snapshot is a concurrent cycle, with no pause of ours. */
  public boolean countsLiveByHook() {
    return hooksServeAllScopes && settings.engine == null && !whyNotHooks().isPresent();
  }

  /** Whether the settings allow changes to the JVM's code and tables. */
  public boolean mayHook() {
    return settings.hooks && settings.engine != Engine.PORTABLE;
  }

  public String runId() {
    return runId;
  }

  /** As {@link #request}, for what only the hooks can do. */
  public long[] hookRequest() {
    Optional<String> reason = whyNotHooks();
    if (reason.isPresent()) {
      throw new HeapStatsException("The GC_HOOK engine cannot run. " + reason.get());
    }
    return request(Engine.GC_HOOK);
  }

  private void proveDirect(boolean forGraphs) {
    if (!(forGraphs ? provedForGraphs : proved)) {
      Native.proveDirect(forGraphs, settings.fault.equals("self-check"));
      if (forGraphs) {
        provedForGraphs = true;
      } else {
        proved = true;
      }
    }
  }

  private void probeHooks() {
    if (!probed) {
      Native.probeHooks(release, CANARY, settings.fault.equals("self-check"));
      probed = true;
    }
  }
}
