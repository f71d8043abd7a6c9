package io.heapstats;

/** How the heap is read. Later releases may add constants. */
public enum Engine {
  /** By the JVMTI specification alone: on any collector, but with longer pauses. */
  PORTABLE,

  /** By reading HotSpot's heap at a safepoint, on several threads. */
  DIRECT,

  /** By reading what the collector has just marked, from inside its own cycle. */
  GC_HOOK,

  /** From a heap dump that a JVM has written, by {@link HeapGraph#read}. It cannot be asked for. */
  HEAP_DUMP
}
