package io.heapstats;

import io.heapstats.internal.failure.Failure;
import java.util.function.Supplier;

/** A failure of the library. Its message gives the cause and the remedy. */
public class HeapStatsException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** A failure with this cause and remedy. */
  public HeapStatsException(String message) {
    super(message);
  }

  /** A failure that another one led to. */
  public HeapStatsException(String message, Throwable cause) {
    super(message, cause);
  }

  /** The same failure as users get it, with the stack from where it was thrown. */
  static HeapStatsException of(Failure failure) {
    HeapStatsException exception = new HeapStatsException(String.valueOf(failure.getMessage()));
    exception.initCause(failure.getCause());
    exception.setStackTrace(failure.getStackTrace());
    return exception;
  }

  /**
   * Calls the packages below. A method that is given an object to examine catches the failure by
   * itself, as a lambda that captured the object would be one of its holders.
   */
  static <T> T translating(Supplier<T> call) {
    try {
      return call.get();
    } catch (Failure failure) {
      throw of(failure);
    }
  }

  /** Likewise for a call with no result. */
  static void translatingAction(Runnable call) {
    try {
      call.run();
    } catch (Failure failure) {
      throw of(failure);
    }
  }
}
