package io.heapstats;

import io.heapstats.internal.Native;
import java.util.List;

/** The classes that are unloaded from now on. */
final class UnloadSource implements Listener.Source<ClassInfo> {
  private final long queue = Native.openQueue(this, true);

  @Override
  public List<ClassInfo> next() {
    Native.awaitUnload(queue);
    return Rows.of(Native.drain(queue)).classes;
  }

  @Override
  public long droppedCount() {
    return Native.droppedCount(queue);
  }

  @Override
  public void close() {
    Native.closeQueue(queue);
  }
}
