package io.heapstats;

import io.heapstats.internal.snapshot.HeapLoader;
import org.jspecify.annotations.Nullable;

/** One class loader instance. It does not hold the loader, and a new label leaves it equal. */
public final class LoaderInfo {
  private final HeapLoader loader;

  LoaderInfo(HeapLoader loader) {
    this.loader = loader;
  }

  /** Names the instance within one JVM, where it is never reused; 0 for the bootstrap loader. */
  public long id() {
    return loader.id;
  }

  /** The name of the loader's own class; empty for the bootstrap loader. */
  public String className() {
    return loader.className;
  }

  /**
   * Its {@linkplain ClassTracker#label label}, or else the name that it was created with, or else
   * the empty string. The bootstrap loader's is {@code bootstrap}.
   */
  public String name() {
    return loader.name;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LoaderInfo && loader.equals(((LoaderInfo) other).loader);
  }

  @Override
  public int hashCode() {
    return loader.hashCode();
  }

  @Override
  public String toString() {
    return loader.toString();
  }
}
