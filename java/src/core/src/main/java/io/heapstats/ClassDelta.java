package io.heapstats;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What one class has gained between two moments, or what it has of a {@link Holding}. */
public final class ClassDelta {
  private final ClassInfo info;
  private final long instances;
  private final long bytes;

  ClassDelta(ClassInfo info, long instances, long bytes) {
    this.info = info;
    this.instances = instances;
    this.bytes = bytes;
  }

  static ClassDelta of(ClassCount gained) {
    return new ClassDelta(new ClassInfo(gained.type), gained.instances, gained.bytes);
  }

  /** The class. Across JVMs, the first of those that match by name. */
  public ClassInfo info() {
    return info;
  }

  /** The class's name, as {@link Class#getName()} gives it. */
  public String name() {
    return info.name();
  }

  /** The instances gained; negative if some were lost. */
  public long instances() {
    return instances;
  }

  /** The bytes gained; negative if some were lost. */
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof ClassDelta)) {
      return false;
    }
    ClassDelta that = (ClassDelta) other;
    return info.equals(that.info) && instances == that.instances && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(info, instances, bytes);
  }

  @Override
  public String toString() {
    return Text.format("%s: %+,d instances, %+,d bytes", info, instances, bytes);
  }
}
