package io.heapstats;

import io.heapstats.internal.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One class loader instance. It does not hold the loader, and a new label leaves it equal. */
public final class LoaderInfo {
  private final long id;
  private final String className;
  private final String name;

  LoaderInfo(long id, String className, String name) {
    this.id = id;
    this.className = className;
    this.name = name;
  }

  /** Names the instance within one JVM, where it is never reused; 0 for the bootstrap loader. */
  public long id() {
    return id;
  }

  /** The name of the loader's own class; empty for the bootstrap loader. */
  public String className() {
    return className;
  }

  /**
   * Its {@linkplain ClassTracker#label label}, or else the name that it was created with, or else
   * the empty string. The bootstrap loader's is {@code bootstrap}.
   */
  public String name() {
    return name;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof LoaderInfo)) {
      return false;
    }
    LoaderInfo that = (LoaderInfo) other;
    return id == that.id && className.equals(that.className);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, className);
  }

  @Override
  public String toString() {
    String shown = name.isEmpty() ? className.substring(className.lastIndexOf('.') + 1) : name;
    return Text.printable(id == 0 ? shown : shown + " #" + id);
  }
}
