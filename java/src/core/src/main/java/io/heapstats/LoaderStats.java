package io.heapstats;

import io.heapstats.internal.snapshot.LoaderCount;
import io.heapstats.internal.text.Text;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One class loader instance, with its classes and their instances. */
public final class LoaderStats {
  private final LoaderInfo info;
  private final @Nullable LoaderInfo parent;
  private final Instant firstSeen;
  private final long classCount;
  private final long unloadedClassCount;
  private final long instances;
  private final long bytes;

  LoaderStats(LoaderCount count) {
    info = new LoaderInfo(count.loader);
    parent = count.parent == null ? null : new LoaderInfo(count.parent);
    firstSeen = Instant.ofEpochMilli(count.firstSeenMillis);
    classCount = count.classCount;
    unloadedClassCount = count.unloadedClassCount;
    instances = count.instances;
    bytes = count.bytes;
  }

  /** The loader. */
  public LoaderInfo info() {
    return info;
  }

  /** The loader that it delegates to; empty for the bootstrap loader alone. */
  public Optional<LoaderInfo> parent() {
    return Optional.ofNullable(parent);
  }

  /** When it defined its first class, or when HeapStats was first used if that was later. */
  public Instant firstSeen() {
    return firstSeen;
  }

  /** How many classes it has defined that are loaded. Array classes do not count. */
  public long classCount() {
    return classCount;
  }

  /** How many of its classes were unloaded while it lived on, as hidden classes can be. */
  public long unloadedClassCount() {
    return unloadedClassCount;
  }

  /** In a snapshot, the instances of its classes; elsewhere 0. */
  public long instances() {
    return instances;
  }

  /** In a snapshot, the bytes of those instances; elsewhere 0. */
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof LoaderStats)) {
      return false;
    }
    LoaderStats that = (LoaderStats) other;
    return info.equals(that.info)
        && Objects.equals(parent, that.parent)
        && firstSeen.equals(that.firstSeen)
        && classCount == that.classCount
        && unloadedClassCount == that.unloadedClassCount
        && instances == that.instances
        && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(info, parent, firstSeen, classCount, unloadedClassCount, instances, bytes);
  }

  @Override
  public String toString() {
    return Text.format(
        "%s: %,d classes, %,d instances, %,d bytes, first seen %s",
        info, classCount, instances, bytes, firstSeen);
  }
}
