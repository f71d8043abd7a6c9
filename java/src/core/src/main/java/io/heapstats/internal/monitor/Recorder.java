package io.heapstats.internal.monitor;

import io.heapstats.HeapStatsException;
import io.heapstats.internal.Core;
import io.heapstats.internal.NativeMonitor;
import io.heapstats.internal.Text;
import io.heapstats.internal.recording.PackedSnapshot;
import io.heapstats.internal.recording.RecordingFolder;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** A monitor's recording. A disk that fails costs frames and one warning, and nothing else. */
public final class Recorder {
  /** A collector that thrashes must not push months of history out of the recording. */
  private static final int SNAPSHOT_BURST = 500;

  private static final long MILLIS_PER_SNAPSHOT = 10_000;
  private static final long QUIET_MILLIS = 3_600_000;

  private final String name;
  private final @Nullable RecordingFolder folder;
  private long exhaustionId;
  private long paidUntil = Long.MIN_VALUE;
  private long quietUntil;

  private interface Write {
    void to(RecordingFolder folder) throws IOException;
  }

  public Recorder(MonitorSettings settings) {
    name = Text.printable(settings.recordTo);
    String run = Core.start().runId();
    folder =
        name.isEmpty()
            ? null
            : new RecordingFolder(path(settings.recordTo), run, settings.recordLimit, this::arm);
    write(RecordingFolder::open);
  }

  private Path path(String text) {
    try {
      return Paths.get(text).toAbsolutePath();
    } catch (InvalidPathException e) {
      throw new HeapStatsException("heapstats.record.to is no path: " + name + ".", e);
    }
  }

  private void arm(Path file) {
    Core core = Core.start();
    // So that each engine has been proved while the heap still has room for that.
    core.graphRequest();
    exhaustionId =
        NativeMonitor.recordExhaustion(exhaustionId, file.toString(), core.request(null));
  }

  public boolean isOn() {
    return folder != null;
  }

  public void add(PackedSnapshot snapshot, long millis) {
    paidUntil = Math.max(paidUntil, millis - SNAPSHOT_BURST * MILLIS_PER_SNAPSHOT);
    if (paidUntil <= millis) {
      paidUntil += MILLIS_PER_SNAPSHOT;
      write(to -> to.append(snapshot));
    }
  }

  public void add(byte[] message) {
    write(to -> to.append(message));
  }

  public void close() {
    if (exhaustionId != 0) {
      NativeMonitor.stopRecordingExhaustion(exhaustionId);
    }
    write(RecordingFolder::close);
  }

  /** It warns again only after an hour with no failure. */
  private void write(Write write) {
    try {
      if (folder != null) {
        write.to(folder);
      }
    } catch (IOException | HeapStatsException e) {
      if (System.currentTimeMillis() > quietUntil) {
        NativeMonitor.log(
            true,
            Text.format(
                "Cannot record to %s (%s). The monitor goes on, and records again once it can.",
                name, Text.printable(e.toString())));
      }
      quietUntil = System.currentTimeMillis() + QUIET_MILLIS;
    }
  }
}
