package io.heapstats.internal.jni;

import io.heapstats.internal.calls.GroupingName;

/** What the objects of a graph are summed by. */
public enum Grouping {
  CLASS,
  PACKAGE,
  LOADER,
  THREAD;

  public int code() {
    return Calls.code(GroupingName.names, this);
  }
}
