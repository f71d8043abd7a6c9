package io.heapstats.internal.jni;

import io.heapstats.internal.calls.DepthName;

/** How much a graph learns of what is in its objects. */
public enum Depth {
  STRUCTURE,
  /** Which primitive arrays are equal. */
  HASHES,
  /** That, and what it takes to show keys and names. */
  KEYS;

  public int code() {
    return Calls.code(DepthName.names, this);
  }
}
