package io.heapstats.internal;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.IdentityHashMap;

/** Objects of every kind, which an engine must read back right. */
final class Canaries {
  /** The one static field that holds it makes this class's own {@code Class} object a canary. */
  private static final Object TARGET = new Object();

  /** Of a class that nobody else uses, and that all copies of the jar share. */
  static final Object IN_EVERY_CYCLE = new Void[0][0][0][0][0];

  private Canaries() {}

  static class Base {
    final Object first = TARGET;
    final Object other = this;
    long between;
  }

  static final class Derived extends Base {
    byte odd;
    final Object second = TARGET;
  }

  /**
   * Runs the self-check.
   *
   * @param lie gives one canary a wrong expectation, so that tests can see the check fail
   */
  static void prove(int release, boolean forGraphs, boolean lie) {
    // Each with the number of its fields or elements that keep the target alive.
    IdentityHashMap<Object, Integer> holds = new IdentityHashMap<>();
    holds.put(new Derived(), lie ? 3 : 2);
    holds.put(new Object[] {TARGET, null, "", TARGET, TARGET}, 3);
    holds.put(Canaries.class, 1);
    holds.put(new SoftReference<>(TARGET), 1);
    holds.put(new WeakReference<>(TARGET), 0);
    holds.put(new PhantomReference<>(TARGET, new ReferenceQueue<>()), 0);
    Object[] unrelated = {
      TARGET, new byte[3], new char[9], new int[0], new long[5], int.class, Thread.currentThread()
    };
    for (Object canary : unrelated) {
      holds.put(canary, 0);
    }
    Object[] objects = holds.keySet().toArray();
    int[] counts = new int[objects.length];
    for (int i = 0; i < counts.length; i++) {
      counts[i] = holds.getOrDefault(objects[i], 0);
    }
    Native.proveDirect(release, TARGET, objects, counts, forGraphs);
  }
}
