package io.heapstats;

import io.heapstats.internal.snapshot.ReferenceCount;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The fields and elements of one class's instances that hold instances of another.
 *
 * <p>Static fields count as {@code java.lang.Class}'s. The referent of a weak or phantom reference
 * does not count.
 */
public final class ReferenceStats {
  private final ClassInfo from;
  private final ClassInfo to;
  private final long count;
  private final long bytes;

  ReferenceStats(ReferenceCount row) {
    from = new ClassInfo(row.from);
    to = new ClassInfo(row.to);
    count = row.count;
    bytes = row.bytes;
  }

  /** The class of the holders. */
  public ClassInfo from() {
    return from;
  }

  /** The class of what they hold. */
  public ClassInfo to() {
    return to;
  }

  /** How many such references there are. */
  public long count() {
    return count;
  }

  /** The sizes of their targets together. An object that is held twice counts twice. */
  public long bytes() {
    return bytes;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof ReferenceStats)) {
      return false;
    }
    ReferenceStats that = (ReferenceStats) other;
    return from.equals(that.from)
        && to.equals(that.to)
        && count == that.count
        && bytes == that.bytes;
  }

  @Override
  public int hashCode() {
    return Objects.hash(from, to, count, bytes);
  }

  @Override
  public String toString() {
    return Text.format("%s -> %s: %,d references, %,d bytes", from, to, count, bytes);
  }
}
