package io.heapstats.internal.jni;

import io.heapstats.internal.calls.SystemMemory;
import java.nio.ByteBuffer;

/** The entry points that only the monitor needs. See {@link Native}. */
public final class NativeMonitor {
  private NativeMonitor() {}

  public static native void log(boolean isWarning, String text);

  /** What the system says of this process and its container. */
  public static SystemMemory systemMemory() {
    long committedHeap = Runtime.getRuntime().totalMemory();
    return SystemMemory.getRootAsSystemMemory(ByteBuffer.wrap(memory(committedHeap)));
  }

  private static native byte[] memory(long committedHeap);

  /**
   * The ids of the loaders that are closed or stopped, other than {@code known}. A concurrent cycle
   * that is under way keeps alive the loaders that it asks.
   */
  public static native long[] closedLoaders(long[] known);

  /** Samples an allocation in about each {@code interval} bytes. Each start needs one stop. */
  public static native void startSampling(int interval);

  public static native void stopSampling();

  /** Where the samples of these classes from that time, that are not yet freed, were allocated. */
  public static native byte[] sites(long[] classes, long fromMillis, long toMillis);

  /** A list of those of these loaders that have not been collected. */
  public static native byte[] loaders(long[] ids);
}
