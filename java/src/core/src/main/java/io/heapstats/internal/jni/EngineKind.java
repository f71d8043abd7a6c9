package io.heapstats.internal.jni;

/** How the heap is read. The public {@code Engine} has the same constants, and explains them. */
public enum EngineKind {
  PORTABLE,
  DIRECT,
  GC_HOOK,
  HEAP_DUMP
}
