package io.heapstats.internal.events;

import io.heapstats.internal.jni.Core;
import io.heapstats.internal.jni.Native;
import io.heapstats.internal.jni.ScopeKind;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A snapshot from each cycle that begins from now on. */
public final class CollectionSource implements Listener.Source<SnapshotContent> {
  private final boolean references;
  private final long queue;

  public CollectionSource(boolean references) {
    this.references = references;
    this.queue = Native.openCycles(Core.start().request(Wish.of(ScopeKind.MARKED, references)));
  }

  @Override
  public @Nullable List<SnapshotContent> next() {
    byte[] message = Native.awaitCycle(queue, references);
    return message == null ? null : Collections.singletonList(new SnapshotContent(message));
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
