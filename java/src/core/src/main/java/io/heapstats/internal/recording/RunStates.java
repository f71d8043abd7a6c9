package io.heapstats.internal.recording;

import static java.nio.file.StandardOpenOption.READ;

import io.heapstats.RunEnd.Kind;
import io.heapstats.internal.Text;
import io.heapstats.internal.schema.RunRow;
import io.heapstats.internal.schema.RunState;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the files of one run say has become of their writers. */
public final class RunStates {
  /** A run may have had several monitors. The first of these that holds for one holds for all. */
  private static final Kind[] DECISIVE = {Kind.EXHAUSTION, Kind.RUNNING, Kind.ABRUPT};

  /** The last word of each file. */
  private final Map<Path, Kind> files = new HashMap<>();

  private Kind latest = Kind.UNKNOWN;
  private long latestMillis = Long.MIN_VALUE;
  private long blindSinceMillis;
  private @Nullable String blindness;

  /**
   * What a file that has no ending stands for, by its writer's lock. Ask before the file is read,
   * or a run that ends in between would seem to have been killed.
   */
  static synchronized Kind withoutEnding(Path file) {
    try {
      // A writer locks a new file before its first write, and must not find it taken.
      if (Files.size(file) == 0 || !Files.isRegularFile(file)) {
        return Kind.UNKNOWN;
      }
      try (FileChannel channel = FileChannel.open(file, READ);
          FileLock lock = channel.tryLock(0, Long.MAX_VALUE, true)) {
        return lock == null ? Kind.RUNNING : Kind.ABRUPT;
      }
    } catch (IOException | OverlappingFileLockException | UnsupportedOperationException noLocks) {
      return Kind.UNKNOWN;
    }
  }

  void add(Path file, RunRow row, Kind withoutEnding) {
    int state = row.state();
    Kind kind =
        state == RunState.OPEN
            ? withoutEnding
            : state == RunState.CLOSED
                ? Kind.CLEAN
                : state == RunState.EXHAUSTED ? Kind.EXHAUSTION : Kind.UNKNOWN;
    String reason = row.blindness();
    files.put(file, kind);
    if (row.atMillis() >= latestMillis) {
      latest = kind;
      latestMillis = row.atMillis();
      blindSinceMillis = blindness == null ? latestMillis : blindSinceMillis;
      blindness = reason;
    }
  }

  public Kind kind() {
    for (Kind kind : DECISIVE) {
      if (files.containsValue(kind)) {
        return kind;
      }
    }
    return latest;
  }

  /** Null if the monitor took snapshots up to the end. */
  public @Nullable String blindness() {
    return blindness == null
        ? null
        : Text.printable("At " + Instant.ofEpochMilli(blindSinceMillis) + " it said: " + blindness);
  }
}
