package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Text;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One class of one loader. It holds neither of them, so it outlives their unloading. */
public final class ClassInfo {
  private final long id;
  private final String name;
  private final LoaderInfo loader;

  ClassInfo(long id, String name, LoaderInfo loader) {
    this.id = id;
    this.name = name;
    this.loader = loader;
  }

  /** Names the class within one JVM, where it is never reused. */
  public long id() {
    return id;
  }

  /** Its name, as {@link Class#getName()} gives it. */
  public String name() {
    return name;
  }

  /** The loader that defined it. */
  public LoaderInfo loader() {
    return loader;
  }

  /** Its name as in source code, where that differs: {@code byte[]} for {@code [B}. */
  public String displayName() {
    return ClassNames.display(name);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof ClassInfo)) {
      return false;
    }
    ClassInfo that = (ClassInfo) other;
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
