package io.heapstats.internal.snapshot;

import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One class loader instance, as the public {@code LoaderInfo} describes it. */
public final class HeapLoader {
  public final long id;
  public final String className;
  public final String name;

  public HeapLoader(long id, String className, String name) {
    this.id = id;
    this.className = className;
    this.name = name;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof HeapLoader)) {
      return false;
    }
    HeapLoader that = (HeapLoader) other;
    return id == that.id && className.equals(that.className);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, className);
  }

  /** What it is called in any run. */
  public String withoutId() {
    return Text.printable(
        name.isEmpty() ? className.substring(className.lastIndexOf('.') + 1) : name);
  }

  @Override
  public String toString() {
    return id == 0 ? withoutId() : withoutId() + " #" + id;
  }
}
