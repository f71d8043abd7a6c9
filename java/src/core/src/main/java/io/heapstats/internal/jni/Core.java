package io.heapstats.internal.jni;

import io.heapstats.internal.calls.Started;
import io.heapstats.internal.settings.Lookup;
import io.heapstats.internal.settings.SettingReader;
import io.heapstats.internal.settings.Settings;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** This copy of the jar's hold on the native core. */
public final class Core {

  private static final int ROOM_PIECES = 64;
  private static final int ROOM_PIECE_BYTES = 32 << 10;

  /**
   * An object that each count of a collection must find, or the count is not trusted. It is of a
   * class that nobody else uses, and that all copies of the jar share.
   */
  private static final Object CANARY = new Void[0][0][0][0][0];

  private static volatile @Nullable Core started;

  /** What a host has given in place of system properties. */
  private static final Map<String, String> GIVEN = new HashMap<>();

  @SuppressWarnings("unused") // The write is what keeps the allocation from being optimized away.
  private static volatile @Nullable Object room;

  private final Settings settings;
  private final String runId;
  private final boolean hasConcurrentCycles;

  /** It is made once, as the monitor asks with it while the heap may be full. */
  private final long[] defaultRequest;

  private Core() {
    settings = new Settings(((Lookup) GIVEN::get).orSystemProperty());
    NativeLibrary.load(settings.tmpdir);
    Started facts =
        Started.getRootAsStarted(ByteBuffer.wrap(Native.start(Calls.startup(settings), CANARY)));
    runId = facts.runId();
    hasConcurrentCycles = facts.hasConcurrentCycles();
    defaultRequest = Calls.request(settings, Wish.DEFAULT);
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

  public String runId() {
    return runId;
  }

  /** How long the endpoint keeps a graph that nobody asks about. */
  public long graphIdleMillis() {
    return TimeUnit.NANOSECONDS.toMillis(settings.graphIdleNanos);
  }

  /** Whether the collector can mark the whole heap while the application runs. */
  public boolean hasConcurrentCycles() {
    return hasConcurrentCycles;
  }

  /** Why snapshots do not run on the direct engine, if they do not. */
  public Optional<String> whyNotDirect() {
    return Optional.ofNullable(Native.whyNotDirect(defaultRequest));
  }

  /** Likewise for graphs, which have a self-check of their own. */
  public Optional<String> whyNotDirectGraph() {
    return Optional.ofNullable(Native.whyNotDirectGraph(defaultRequest));
  }

  /** Why the collector cannot be hooked, if it cannot. While it can, this allocates nothing. */
  public Optional<String> whyNotHooks() {
    return Optional.ofNullable(Native.whyNotHooks(defaultRequest));
  }

  /** Why no profile can be taken beside a concurrent cycle, if none can. */
  public Optional<String> whyNotConcurrentProfile() {
    return Optional.ofNullable(Native.whyNotConcurrentProfile(defaultRequest));
  }

  /** Whether a live snapshot comes from a concurrent cycle, with no pause of the library's. */
  public boolean countsLiveByHook() {
    return Native.countsLiveByHook(defaultRequest);
  }

  /**
   * The wish and the settings of this copy of the jar, as a {@code Request} of {@code calls.fbs}.
   */
  public long[] request(Wish wish) {
    return Calls.request(settings, wish);
  }
}
