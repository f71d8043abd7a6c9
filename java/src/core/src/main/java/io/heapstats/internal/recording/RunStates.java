package io.heapstats.internal.recording;

import static java.nio.file.StandardOpenOption.READ;

import io.heapstats.internal.schema.RunRow;
import io.heapstats.internal.schema.RunState;
import io.heapstats.internal.text.Text;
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
  private static final Ending[] DECISIVE = {Ending.EXHAUSTION, Ending.RUNNING, Ending.ABRUPT};

  /** The last word of each file. */
  private final Map<Path, Ending> files = new HashMap<>();

  private Ending latest = Ending.UNKNOWN;
  private long latestMillis = Long.MIN_VALUE;
  private long blindSinceMillis;
  private @Nullable String blindness;

  /**
   * What a file that has no ending stands for, by its writer's lock. Ask before the file is read,
   * or a run that ends in between would seem to have been killed.
   */
  static synchronized Ending withoutEnding(Path file) {
    try {
      // A writer locks a new file before its first write, and must not find it taken.
      if (Files.size(file) == 0 || !Files.isRegularFile(file)) {
        return Ending.UNKNOWN;
      }
      try (FileChannel channel = FileChannel.open(file, READ);
          FileLock lock = channel.tryLock(0, Long.MAX_VALUE, true)) {
        return lock == null ? Ending.RUNNING : Ending.ABRUPT;
      }
    } catch (IOException | OverlappingFileLockException | UnsupportedOperationException noLocks) {
      return Ending.UNKNOWN;
    }
  }

  void add(Path file, RunRow row, Ending withoutEnding) {
    int state = row.state();
    Ending kind =
        state == RunState.OPEN
            ? withoutEnding
            : state == RunState.CLOSED
                ? Ending.CLEAN
                : state == RunState.EXHAUSTED ? Ending.EXHAUSTION : Ending.UNKNOWN;
    String reason = row.blindness();
    files.put(file, kind);
    if (row.atMillis() >= latestMillis) {
      latest = kind;
      latestMillis = row.atMillis();
      blindSinceMillis = blindness == null ? latestMillis : blindSinceMillis;
      blindness = reason;
    }
  }

  public Ending kind() {
    for (Ending kind : DECISIVE) {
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
