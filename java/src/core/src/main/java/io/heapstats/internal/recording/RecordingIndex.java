package io.heapstats.internal.recording;

import static java.util.stream.Collectors.toList;

import com.google.flatbuffers.FlatBufferBuilder;
import io.heapstats.internal.format.Assembly;
import io.heapstats.internal.format.FrameFile;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.PackedSnapshot;
import io.heapstats.internal.format.SnapshotCheck;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.schema.IncidentRow;
import io.heapstats.internal.schema.Jvm;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.schema.Packed;
import io.heapstats.internal.schema.Profile;
import io.heapstats.internal.schema.RunRow;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the snapshots, profiles and incidents of a file or folder are. It checks each frame once.
 */
public final class RecordingIndex {
  /** So many bytes of frames are kept, so that a small recording outlasts its files. */
  private static final long KEPT_BYTES = 16 << 20;

  private static final int MAX_WARNINGS = 100;

  private final Consumer<byte[]> others;
  private final Map<List<?>, Entry> snapshots = new LinkedHashMap<>();
  private final Map<List<?>, Entry> incidents = new LinkedHashMap<>();
  private final Map<List<?>, Entry> profiles = new LinkedHashMap<>();
  private final Map<String, Run> runs = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private long keptBytes;

  /** One run that the files have anything of. */
  public static final class Run {
    public final Jvm jvm;
    public final RunStates states = new RunStates();
    private long firstMillis = Long.MAX_VALUE;

    /** Of its last snapshot, incident or change of state. */
    public long lastMillis;

    private Run(Jvm source) {
      // A copy, as the source would keep its whole snapshot.
      FlatBufferBuilder out = new FlatBufferBuilder();
      out.finish(Assembly.writeJvm(out, source));
      jvm = Jvm.getRootAsJvm(out.dataBuffer());
    }
  }

  /** One frame. */
  public static final class Entry {
    public final String runId;
    public final long millis;
    private final Path file;
    private final long position;
    private final @Nullable Entry base;
    private byte @Nullable [] kept;

    private Entry(String runId, long millis, Path file, long position, @Nullable Entry base) {
      this.runId = runId.intern();
      this.millis = millis;
      this.file = file;
      this.position = position;
      this.base = base;
    }

    public byte[] message() {
      if (kept != null) {
        return kept;
      }
      try (FrameFile frames = new FrameFile(file)) {
        byte[] message = frames.messageAt(position);
        if (message == null) {
          throw SnapshotFile.unreadable(file, "it has changed since it was opened");
        }
        return message;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    /** A valid message with {@code profile} set, from a frame of its own or from an incident's. */
    public byte[] profile() {
      byte[] message = message();
      IncidentRow incident = Messages.of(message).incident();
      return incident == null ? message : Messages.copy(incident.profileAsByteBuffer());
    }

    /** A valid message with {@code snapshot} set. */
    public byte[] snapshot() {
      byte[] message = message();
      if (Messages.of(message).packed() == null) {
        return message;
      }
      PackedSnapshot whole = base == null ? null : new PackedSnapshot(base.message(), null);
      try {
        return new PackedSnapshot(message, whole).unpack();
      } catch (RuntimeException invalid) {
        throw new UncheckedIOException(SnapshotFile.unreadable(file, noValid(position)));
      }
    }
  }

  /** {@code others} gets each frame that is no snapshot or profile, and throws if it is invalid. */
  public RecordingIndex(Path path, Consumer<byte[]> others) throws IOException {
    this.others = others;
    if (!Files.isDirectory(path)) {
      scan(path);
      return;
    }
    List<Path> files;
    try (Stream<Path> all = Files.list(path)) {
      files = all.filter(file -> file.toString().endsWith(".heapstats")).sorted().collect(toList());
    }
    if (files.isEmpty()) {
      throw SnapshotFile.unreadable(path, "the folder has no *.heapstats file");
    }
    int opened = 0;
    for (Path file : files) {
      try {
        scan(file);
        opened++;
      } catch (FileSystemException e) {
        // It may have been rotated away since the listing.
        if (Files.exists(file)) {
          warn("Cannot read " + e + ".");
        }
      } catch (IOException e) {
        warn(String.valueOf(e.getMessage()));
      }
    }
    // A JVM may have been killed before it wrote its first header.
    if (opened == 0
        && !warnings.isEmpty()
        && files.stream().anyMatch(file -> file.toFile().length() > 0)) {
      throw new IOException(warnings.get(0));
    }
  }

  private static String noValid(long position) {
    return Text.format("the frame at %,d is corrupted, as its content is not valid", position);
  }

  private void warn(String warning) {
    if (warnings.size() < MAX_WARNINGS) {
      warnings.add(Text.printable(warning));
    }
  }

  private void scan(Path file) throws IOException {
    Map<Long, Entry> bases = new HashMap<>();
    Consumer<String> skip = why -> warn(file + ": " + why + ".");
    Ending withoutEnding = RunStates.withoutEnding(file);
    try (FrameFile source = new FrameFile(file)) {
      source
          .scan(
              (position, message) -> {
                try {
                  add(file, position, message, bases, withoutEnding);
                } catch (RuntimeException invalid) {
                  skip.accept(noValid(position));
                }
              })
          .forEach(skip);
    }
  }

  private void add(
      Path file, long position, byte[] message, Map<Long, Entry> bases, Ending withoutEnding) {
    Message root = Messages.of(message);
    Packed packed = root.packed();
    IncidentRow incident = root.incident();
    if (packed != null) {
      Entry base = packed.base() == 0 ? null : Objects.requireNonNull(bases.get(packed.base()));
      Entry entry =
          keep(new Entry(packed.runId(), packed.takenAtMillis(), file, position, base), message);
      note(entry, () -> Messages.of(entry.snapshot()).snapshot().jvm());
      if (base == null) {
        bases.put(packed.number(), entry);
      }
      // A file repeats the base of its first delta.
      snapshots.putIfAbsent(Arrays.asList(entry.runId, entry.millis, packed.number()), entry);
    } else if (root.run() != null) {
      RunRow row = root.run();
      note(new Entry(row.jvm().runId(), row.atMillis(), file, position, null), row::jvm)
          .states
          .add(file, row, withoutEnding);
    } else if (root.snapshot() != null) {
      SnapshotCheck.require(SnapshotCheck.faultIn(message) == null);
      Jvm jvm = root.snapshot().jvm();
      Entry entry =
          keep(
              new Entry(jvm.runId(), root.snapshot().takenAtMillis(), file, position, null),
              message);
      note(entry, () -> jvm);
      snapshots.put(Arrays.asList(file, position), entry);
    } else if (root.profile() != null) {
      Profile profile = ProfileContent.checked(message).root;
      Entry entry =
          keep(
              new Entry(profile.jvm().runId(), profile.takenAtMillis(), file, position, null),
              message);
      note(entry, profile::jvm);
      profiles.put(Arrays.asList(entry.runId, entry.millis), entry);
    } else {
      others.accept(message);
      if (incident != null) {
        Entry entry =
            keep(
                new Entry(incident.jvm().runId(), incident.atMillis(), file, position, null),
                message);
        note(entry, incident::jvm);
        incidents.put(Arrays.asList(entry.runId, entry.millis, incident.kind()), entry);
        if (incident.profileLength() > 0) {
          long millis = new ProfileContent(entry.profile()).takenAtMillis();
          Entry profile = new Entry(entry.runId, millis, file, position, null);
          profile.kept = entry.kept;
          profiles.putIfAbsent(Arrays.asList(entry.runId, millis), profile);
        }
      }
    }
  }

  private Entry keep(Entry entry, byte[] message) {
    keptBytes += message.length;
    entry.kept = keptBytes <= KEPT_BYTES ? message : null;
    return entry;
  }

  private Run note(Entry entry, Supplier<Jvm> jvm) {
    Run run = runs.computeIfAbsent(entry.runId, id -> new Run(jvm.get()));
    run.firstMillis = Math.min(run.firstMillis, entry.millis);
    run.lastMillis = Math.max(run.lastMillis, entry.millis);
    return run;
  }

  /** In the order in which they began. */
  public List<Run> runs() {
    return runs.values().stream()
        .sorted(Comparator.comparingLong(run -> run.firstMillis))
        .collect(toList());
  }

  public List<Entry> snapshots() {
    return inOrder(snapshots);
  }

  public List<Entry> profiles() {
    return inOrder(profiles);
  }

  public List<Entry> incidents() {
    return inOrder(incidents);
  }

  private static List<Entry> inOrder(Map<List<?>, Entry> entries) {
    return entries.values().stream()
        .sorted(Comparator.comparingLong(it -> it.millis))
        .collect(toList());
  }

  public List<String> warnings() {
    return warnings;
  }
}
