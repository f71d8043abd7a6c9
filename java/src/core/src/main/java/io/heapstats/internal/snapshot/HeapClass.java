package io.heapstats.internal.snapshot;

import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One class of one loader, as the public {@code ClassInfo} describes it. */
public final class HeapClass {
  public final long id;
  public final String name;
  public final HeapLoader loader;

  public HeapClass(long id, String name, HeapLoader loader) {
    this.id = id;
    this.name = name;
    this.loader = loader;
  }

  /** Its name as in source code. */
  public String displayName() {
    return ClassNames.display(name);
  }

  public boolean isArray() {
    return ClassNames.dimensions(name) > 0;
  }

  /** Whether it is not the JDK's. */
  public boolean isApplications() {
    return ClassNames.isApplications(displayName());
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof HeapClass)) {
      return false;
    }
    HeapClass that = (HeapClass) other;
    return id == that.id && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return Objects.hash(id, name);
  }

  @Override
  public String toString() {
    return Text.printable(displayName()) + " (" + loader + ")";
  }
}
