package io.heapstats.internal.monitor;

import io.heapstats.internal.alert.RaisedAlert;
import io.heapstats.internal.budget.PauseBudget;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.figures.Reading;
import io.heapstats.internal.growth.Growing;
import io.heapstats.internal.growth.Sampling;
import io.heapstats.internal.history.History;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.jni.NativeRecorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.watch.Alarm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One monitor, from its start to its closing, and what it has found. Any thread may use it. */
public final class Monitor {
  private static final long CLOSING_MILLIS = 30_000;

  private final MonitorLoop loop;

  /** What it cannot do on this JVM. They are all known once it has started. */
  private final List<String> lastingLimitations = new ArrayList<>();

  private @Nullable Thread thread;
  private @Nullable Sampling sampling;

  private Monitor(MonitorSettings settings) {
    loop = new MonitorLoop(settings, RunningMonitors::announce);
  }

  /** {@code addListeners} runs before the first alert can come. */
  public static Monitor start(MonitorSettings settings, Consumer<Alarm> addListeners) {
    Monitor monitor = new Monitor(settings);
    try {
      addListeners.accept(monitor.loop.alarm);
      monitor.begin(settings);
    } catch (RuntimeException | Error e) {
      monitor.close();
      monitor.loop.release();
      throw e;
    }
    return monitor;
  }

  private synchronized void begin(MonitorSettings settings) {
    whyNoCollections().ifPresent(it -> NativeMonitor.log(true, it));
    loop.pauses.adjustFeed();
    String whyTooLate = loop.recorder.isOn() ? NativeRecorder.whyTooLate() : null;
    if (whyTooLate != null) {
      limit(
          true,
          "A flag may end the JVM before an OutOfMemoryError has its incident. " + whyTooLate);
    }
    if (NativeMonitor.systemMemory().resident() < 0) {
      limit(false, "Growing native memory gets no alert, as only Linux tells the monitor of it.");
    }
    try {
      sampling = settings.allocationSites ? new Sampling() : null;
    } catch (Failure e) {
      limit(false, "Alerts will have no allocation sites. " + e.getMessage());
    }
    thread = Daemons.create(() -> new MonitorThread(loop::run, () -> Briefing.of(this)), null);
    thread.start();
    RunningMonitors.add(this);
  }

  /** It is asked anew each time, as the hooks can also switch themselves off later. */
  private static Optional<String> whyNoCollections() {
    return Core.start().whyNotHooks().map("Collections give the monitor no snapshots. "::concat);
  }

  private void limit(boolean isWarning, String limitation) {
    lastingLimitations.add(limitation);
    NativeMonitor.log(isWarning, limitation);
  }

  public History history() {
    return loop.pauses.history;
  }

  public ProfileHistory profiles() {
    return loop.pauses.profiles;
  }

  /** The bytes of the largest holders in the latest profile, by their names and largest first. */
  public Map<String, Long> largestHolders() {
    return loop.watches.holders.largest();
  }

  /** The endpoint's pauses come out of it too. */
  public PauseBudget budget() {
    return loop.pauses.budget;
  }

  /** Most gained first. */
  public List<Growing> growing() {
    return loop.watches.growth.growing();
  }

  /** Each with its bytes a minute. */
  public Map<HeapLoader, Long> growingLoaders() {
    return loop.watches.growth.growingLoaders();
  }

  /** Whether it has raised an alert for growth, and that growth goes on. */
  public boolean isLeaking() {
    return loop.watches.growth.isLeaking();
  }

  /** What only soft references held at a recent look, if that was much; otherwise 0. */
  public long softBytes() {
    return loop.watches.soft.bytes(Clock.now());
  }

  public List<Reading> figures() {
    return loop.watches.outside.history();
  }

  public List<RaisedAlert> alerts() {
    return loop.alarm.raised();
  }

  /** Why it has stopped looking at the heap, if it has. */
  public Optional<String> blindness() {
    return Optional.ofNullable(loop.sight.blindness());
  }

  /** What it cannot do on this JVM or just now, each with its reason. */
  public List<String> limitations() {
    List<String> all = new ArrayList<>();
    Stream.of(loop.sight.blindness(), loop.sight.failure(), loop.recorder.failure())
        .filter(Objects::nonNull)
        .forEach(all::add);
    whyNoCollections().ifPresent(all::add);
    all.addAll(lastingLimitations);
    return Collections.unmodifiableList(all);
  }

  /** Raises an alert if the loader with that id stays alive. */
  public void expectUnload(long loader) {
    loop.watches.loaders.expectUnload(loader, Clock.now());
  }

  /** Closing again does nothing. */
  public synchronized void close() {
    RunningMonitors.remove(this);
    loop.room.stop();
    try {
      if (thread != null) {
        thread.join(CLOSING_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    if (sampling != null) {
      sampling.close();
      sampling = null;
    }
  }
}
