package io.heapstats.internal.events;

import io.heapstats.internal.jni.Native;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.Rows;
import java.util.List;

/** The classes that are unloaded from now on. */
public final class UnloadSource implements Listener.Source<HeapClass> {
  private final long queue = Native.openQueue(this, true);

  @Override
  public List<HeapClass> next() {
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
