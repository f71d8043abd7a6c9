package io.heapstats;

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
}
