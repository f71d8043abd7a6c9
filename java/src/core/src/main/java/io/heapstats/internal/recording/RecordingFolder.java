package io.heapstats.internal.recording;

import static java.util.stream.Collectors.toList;

import io.heapstats.internal.Text;
import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Appends one run's frames to files in a folder, which others may share, and keeps all of them
 * under a limit by deleting the oldest.
 */
public final class RecordingFolder implements Closeable {
  /** It deletes no other files. */
  private static final Pattern OURS =
      Pattern.compile("heapstats-[0-9a-f]{16}-(agent-)?\\d+\\.heapstats");

  private static final int FILES_PER_LIMIT = 8;

  private final Path folder;
  private final String runId;
  private final long limit;
  private final Consumer<Path> onNewFile;

  private int sequence;
  private @Nullable File file;

  /** A stream, as an interrupt would close a channel. */
  private @Nullable FileOutputStream out;

  /** The last base that the present file has. */
  private @Nullable PackedSnapshot base;

  public RecordingFolder(Path folder, String runId, long limit, Consumer<Path> onNewFile) {
    this.folder = folder;
    this.runId = runId;
    this.limit = limit;
    this.onNewFile = onNewFile;
  }

  /** Starts a new file if there is none, or the present one is full or has been deleted. */
  public FileOutputStream open() throws IOException {
    long length = file == null ? 0 : file.length();
    if (out != null && length > 0 && length < limit / FILES_PER_LIMIT) {
      return out;
    }
    close();
    Files.createDirectories(folder);
    Path path = create();
    file = path.toFile();
    FileOutputStream opened = new FileOutputStream(file, true);
    out = opened;
    write(opened, SnapshotFile.header());
    onNewFile.accept(path);
    return opened;
  }

  /** Another monitor of this run may have the next name. */
  private Path create() throws IOException {
    File next;
    do {
      next = folder.resolve(Text.format("heapstats-%s-%06d.heapstats", runId, ++sequence)).toFile();
    } while (!next.createNewFile());
    return next.toPath();
  }

  /** Each file has the bases of its own deltas. */
  public void append(PackedSnapshot snapshot) throws IOException {
    FileOutputStream to = open();
    if (snapshot.base != null && snapshot.base != base) {
      write(to, SnapshotFile.frame(snapshot.base.message));
    }
    write(to, SnapshotFile.frame(snapshot.message));
    base = snapshot.base == null ? snapshot : snapshot.base;
  }

  public void append(byte[] message) throws IOException {
    write(open(), SnapshotFile.frame(message));
  }

  /** In one call, so that it cannot mix with a frame that the native core appends. */
  private void write(FileOutputStream to, byte[] bytes) throws IOException {
    makeRoom(bytes.length);
    try {
      to.write(bytes);
    } catch (IOException e) {
      // What is whole stays, and frames after a torn one are found again.
      if (file != null && file.length() < SnapshotFile.LENGTH_AT) {
        close();
      }
      throw e;
    }
  }

  private void makeRoom(int bytes) throws IOException {
    File[] files = folder.toFile().listFiles((in, name) -> OURS.matcher(name).matches());
    if (files == null) {
      throw new IOException("the folder cannot be listed");
    }
    List<Entry> entries = Arrays.stream(files).map(Entry::new).collect(toList());
    entries.sort(Comparator.comparingLong((Entry it) -> it.modified).thenComparing(it -> it.file));
    long total = bytes + entries.stream().mapToLong(it -> it.length).sum();
    for (Entry entry : entries) {
      // A header alone may be the file that a native agent keeps for an incident.
      boolean isSpared = entry.file.equals(file) || entry.length <= SnapshotFile.LENGTH_AT;
      if (total > limit && !isSpared && entry.file.delete()) {
        total -= entry.length;
      }
    }
  }

  /** Deletes the present file if it has no frame. */
  @Override
  public void close() throws IOException {
    try (FileOutputStream closing = out) {
      out = null;
      base = null;
      if (file != null && file.length() <= SnapshotFile.LENGTH_AT) {
        Files.deleteIfExists(file.toPath());
      }
      file = null;
    }
  }

  /** As it was at one moment, so that sorting is safe while others write. */
  private static final class Entry {
    final File file;
    final long modified;
    final long length;

    Entry(File file) {
      this.file = file;
      modified = file.lastModified();
      length = file.length();
    }
  }
}
