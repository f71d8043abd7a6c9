package io.heapstats.internal.recording;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.history.History;
import io.heapstats.internal.history.ProfileHistory;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.jni.NativeRecorder;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.text.Text;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A monitor's recording. A disk that fails costs frames and one warning, and nothing else. */
public final class Recorder {
  /** A collector that thrashes must not push months of history out of the recording. */
  private static final int SNAPSHOT_BURST = 500;

  private static final long MILLIS_PER_SNAPSHOT = 10_000;
  private static final long QUIET_MILLIS = 3_600_000;

  private final String name;

  /** 0 if there is no recording, or it is closed. */
  private long id;

  private long paidUntil = Long.MIN_VALUE;
  private long quietUntil;
  private volatile @Nullable String failure;

  public Recorder(MonitorSettings settings) {
    name = Text.printable(settings.recordTo);
    if (!name.isEmpty()) {
      String folder = path(settings.recordTo).toString();
      id =
          NativeRecorder.open(
              folder,
              settings.recordLimit,
              settings.recordGraph,
              Core.start().request(Wish.DEFAULT));
      // It makes the first file. It also links that call, which a full heap has no room for.
      setBlindness(null);
    }
  }

  private Path path(String text) {
    try {
      return Paths.get(text).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new Failure(
          Failure.Kind.BAD_SETTING, "heapstats.record.to is no path: " + name + ".", e);
    }
  }

  public boolean isOn() {
    return id != 0;
  }

  /** Why the last write has failed, if it has. Any thread may ask. */
  public @Nullable String failure() {
    return failure;
  }

  public void add(History.Entry snapshot, long millis) {
    paidUntil = Math.max(paidUntil, millis - SNAPSHOT_BURST * MILLIS_PER_SNAPSHOT);
    if (paidUntil <= millis) {
      paidUntil += MILLIS_PER_SNAPSHOT;
      write(snapshot::appendTo);
    }
  }

  public void add(byte[] message) {
    write(to -> NativeRecorder.append(to, message));
  }

  /** See {@link ProfileHistory#appendLatestTo}. */
  public void addLatest(ProfileHistory profiles, int beforeLatest, int beforeNext) {
    write(to -> profiles.appendLatestTo(to, beforeLatest, beforeNext));
  }

  /** See {@link NativeRecorder#appendIncident}. */
  public void addIncident(
      IncidentKind kind, String description, boolean isProvisional, long atMillis) {
    write(
        to -> NativeRecorder.appendIncident(to, kind.name(), description, isProvisional, atMillis));
  }

  /** See {@link NativeRecorder#setBlindness}. It needs no Java heap unless the disk fails. */
  public void setBlindness(@Nullable String reason) {
    try {
      if (isOn()) {
        NativeRecorder.setBlindness(id, reason);
      }
    } catch (Failure e) {
      fail(e);
    }
  }

  public void close() {
    write(NativeRecorder::close);
    id = 0;
  }

  private void write(LongConsumer write) {
    try {
      if (isOn()) {
        write.accept(id);
      }
      failure = null;
    } catch (Failure e) {
      fail(e);
    }
  }

  /** It warns again only after an hour with no failure. */
  private void fail(Failure cause) {
    String text =
        Text.format(
            "Cannot record to %s (%s). The monitor goes on, and records again once it can.",
            name, Text.printable(String.valueOf(cause.getMessage())));
    failure = text;
    if (System.currentTimeMillis() > quietUntil) {
      NativeMonitor.log(true, text);
    }
    quietUntil = System.currentTimeMillis() + QUIET_MILLIS;
  }
}
