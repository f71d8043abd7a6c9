package io.heapstats.internal.assertion;

import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.Wish;

/** A collection of the whole heap, as proof of what is garbage. */
final class ForcedCollection {
  private ForcedCollection() {}

  /** False if the collector runs none. */
  static boolean run() {
    try {
      Native.collect(Core.start().request(Wish.DEFAULT));
      return true;
    } catch (Failure failure) {
      if (failure.kind() != Failure.Kind.NO_COLLECTION) {
        throw failure;
      }
      return false;
    }
  }
}
