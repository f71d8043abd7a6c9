package io.heapstats;

/** What {@link Leaks#assertNoGrowth} repeats. Whatever it throws reaches the caller unchanged. */
@FunctionalInterface
public interface ThrowingRunnable extends Runnable {
  /** Does one run. */
  void runOrThrow() throws Throwable;

  @Override
  @SuppressWarnings("FunctionalInterfaceMethodChanged") // So that one overload takes any lambda.
  default void run() {
    try {
      runOrThrow();
    } catch (Throwable thrown) {
      throw Leaks.<RuntimeException>unchecked(thrown);
    }
  }
}
