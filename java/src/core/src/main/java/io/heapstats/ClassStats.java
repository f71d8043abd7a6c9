package io.heapstats;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The instances of one class in a snapshot. */
public final class ClassStats {
  private final ClassInfo info;
  private final long instances;
  private final long bytes;

  ClassStats(ClassCount count) {
    info = new ClassInfo(count.type);
    instances = count.instances;
    bytes = count.bytes;
  }

  /** The class. */
  public ClassInfo info() {
    return info;
  }

  /** The class's name, as {@link Class#getName()} gives it. */
  public String name() {
    return info.name();
  }

  /** How many objects of exactly this class there are. */
  public long instances() {
    return instances;
  }

  /** Their own sizes together, without what they refer to. */
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof ClassStats)) {
      return false;
    }
    ClassStats that = (ClassStats) other;
    return info.equals(that.info) && instances == that.instances && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(info, instances, bytes);
  }

  @Override
  public String toString() {
    return Text.format("%s: %,d instances, %,d bytes", info, instances, bytes);
  }
}
