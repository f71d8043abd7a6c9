package io.heapstats;

import io.heapstats.internal.snapshot.HeapClass;
import org.jspecify.annotations.Nullable;

/** One class of one loader. It holds neither of them, so it outlives their unloading. */
public final class ClassInfo {
  final HeapClass type;

  ClassInfo(HeapClass type) {
    this.type = type;
  }

  /** Names the class within one JVM, where it is never reused. */
  public long id() {
    return type.id;
  }

  /** Its name, as {@link Class#getName()} gives it. */
  public String name() {
    return type.name;
  }

  /** The loader that defined it. */
  public LoaderInfo loader() {
    return new LoaderInfo(type.loader);
  }

  /** Its name as in source code, where that differs: {@code byte[]} for {@code [B}. */
  public String displayName() {
    return type.displayName();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ClassInfo && type.equals(((ClassInfo) other).type);
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  @Override
  public String toString() {
    return type.toString();
  }
}
