package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.profile.Attribution;
import io.heapstats.internal.profile.Pile;
import io.heapstats.internal.profile.Pprof;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import io.heapstats.internal.trace.BlindSpots;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Who held the heap at one moment. It has names and numbers, and no object or class of the
 * application.
 *
 * <p>Each object counts once, on the first path from a root that has reached it. So a field's bytes
 * are at least what it alone keeps alive, and all fields add up to the live heap. Like heaps give
 * an object the same path, so two profiles can be compared.
 */
public final class HeapProfile {
  final ProfileContent content;

  /** It takes several times the room of the message, which would show in the next profile. */
  private volatile WeakReference<@Nullable Attribution> attribution = new WeakReference<>(null);

  HeapProfile(ProfileContent content) {
    this.content = content;
  }

  /**
   * Reads what {@link #writeTo} wrote. It loads no native code, so it works on any platform.
   *
   * @throws IOException if the file is not a whole profile; the message says what is wrong
   */
  public static HeapProfile read(Path file) throws IOException {
    return new HeapProfile(new ProfileContent(SnapshotFile.readProfile(file)));
  }

  /** Writes this profile to {@code file}, which is replaced in one step or not at all. */
  public void writeTo(Path file) throws IOException {
    SnapshotFile.write(file, content.message);
  }

  /**
   * Likewise in the format of pprof, with the sample types {@code inuse_space} and {@code
   * inuse_objects}. A stack is the fields on the way to a {@link Holding}, and the label {@code
   * class} has the class of the objects.
   */
  public void writePprof(Path file) throws IOException {
    SnapshotFile.replace(file, Pprof.of(content, attribution()));
  }

  private Attribution attribution() {
    Attribution known = attribution.get();
    if (known == null) {
      known = Attribution.of(Collections.singletonList(content));
      attribution = new WeakReference<>(known);
    }
    return known;
  }

  /** Where memory piles up, most bytes first. No object is in two of them. */
  public List<Holding> holdings() {
    return Messages.map(attribution().largest(), pile -> new Holding(pile, Pile.EVER));
  }

  /**
   * The bytes of all that was reached through a field, in all objects that have it. It is 0 if the
   * field holds nothing, or only what other paths have reached first. A profile keeps its 32,768
   * heaviest paths, and one in a recording fewer. A lighter path counts towards the last field that
   * is kept on its way.
   *
   * @param className as {@link Class#getName()} gives it, for all loaders
   */
  public long bytesUnder(String className, String field) {
    return attribution()
        .tree
        .bytesUnder(
            Objects.requireNonNull(className, "className"), Objects.requireNonNull(field, "field"));
  }

  /** The bytes of all live objects. */
  public long totalBytes() {
    return content.totalBytes();
  }

  /** Their count. */
  public long totalInstances() {
    return content.totalInstances();
  }

  /** The part of {@link #totalBytes()} that has no path. It is 0 in a profile from a pause. */
  public long unplacedBytes() {
    return content.unplacedBytes();
  }

  /**
   * What its engine cannot see, and so has not counted; empty if it sees all that the collector
   * does.
   */
  public Optional<String> blindSpots() {
    return BlindSpots.of(content.engine(), content.root.hasPartialRoots());
  }

  /** What was counted. */
  public Scope scope() {
    return Scope.valueOf(content.scope().name());
  }

  /** The engine that took it. */
  public Engine engine() {
    return Engine.valueOf(content.engine().name());
  }

  /** How long this library stopped the application for it. */
  public Duration pause() {
    return Duration.ofNanos(content.pauseNanos());
  }

  /** When. */
  public Instant takenAt() {
    return Instant.ofEpochMilli(content.takenAtMillis());
  }

  /** Where. */
  public JvmInfo jvm() {
    return JvmInfo.of(content.root.jvm());
  }

  /** What changed from {@code earlier} to this profile. The two may be of different JVMs. */
  public ProfileDiff since(HeapProfile earlier) {
    return new ProfileDiff(earlier, this);
  }

  /** Equal profiles are the same profile, perhaps read back from a file. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HeapProfile
        && Arrays.equals(content.message, ((HeapProfile) other).content.message);
  }

  @Override
  public int hashCode() {
    return Objects.hash(takenAt(), totalBytes());
  }

  /** A table of the largest holdings, after any blind spots. */
  @Override
  public String toString() {
    List<Holding> all = holdings();
    TextTable table = new TextTable(3, "bytes", "share", "instances", "holder", "mostly");
    all.stream()
        .limit(HeapSnapshot.SHOWN_ROWS)
        .forEach(
            it ->
                table.row(
                    Text.format("%,d", it.bytes()),
                    Text.percent(it.bytes(), totalBytes()),
                    Text.format("%,d", it.instances()),
                    it.name(),
                    it.mainClass()));
    return Text.format(
        "%s: %,d instances, %,d bytes (%s, paused %s)\n%s%s%s",
        scope(),
        totalInstances(),
        totalBytes(),
        engine(),
        Text.millis(pause()),
        blindSpots().map(it -> it + "\n").orElse(""),
        table,
        Text.more(all.size() - HeapSnapshot.SHOWN_ROWS));
  }
}
