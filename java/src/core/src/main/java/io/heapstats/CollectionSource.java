package io.heapstats;

import io.heapstats.internal.Core;
import io.heapstats.internal.Native;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A snapshot from each cycle that begins from now on. */
final class CollectionSource implements Listener.Source<HeapSnapshot> {
  private final boolean references;
  private final long queue;

  CollectionSource(boolean references) {
    this.references = references;
    this.queue = Native.openCycles(references, Core.start().hookRequest());
  }

  @Override
  public @Nullable List<HeapSnapshot> next() {
    byte[] message = Native.awaitCycle(queue, references);
    return message == null ? null : Collections.singletonList(new HeapSnapshot(message));
  }

  @Override
  public long droppedCount() {
    return Native.droppedCycles(queue);
  }

  @Override
  public void close() {
    Native.closeCycles(queue);
  }
}
