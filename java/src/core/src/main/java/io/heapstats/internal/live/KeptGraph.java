package io.heapstats.internal.live;

import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Core;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The one graph of this JVM that somebody is exploring. It takes much native memory, so it is freed
 * when nobody has asked about it for a while.
 */
public final class KeptGraph implements AutoCloseable {
  /**
   * For each class, its totals and those of the graph before, and their rows while they are
   * compared.
   */
  private static final long HEAP_BYTES_PER_CLASS = 400;

  private static final long RETRY_MILLIS = 1000;

  private @Nullable Exploration open;

  /** Its totals outlast its graph while the heap has room, to compare the next one with. */
  private volatile SoftReference<@Nullable Exploration> latest = new SoftReference<>(null);

  private boolean isClosed;
  private long lastUsedNanos;

  /** It does not count as a use. */
  public synchronized Optional<Exploration> peek() {
    return Optional.ofNullable(open);
  }

  /** Asks the graph, which is not freed meanwhile. */
  public synchronized <T> Optional<T> use(Function<Exploration, T> question) {
    lastUsedNanos = System.nanoTime();
    return peek().map(question);
  }

  /** Replaces it with a new graph, in one pause. */
  public void renew() {
    HeapRoom.require(
        HEAP_BYTES_PER_CLASS * ManagementFactory.getClassLoadingMXBean().getLoadedClassCount());
    OnDemand.get().explore(this, this::free, this::keep);
  }

  private void keep(Graph graph) {
    Exploration exploration = new Exploration(graph, latest.get());
    latest = new SoftReference<>(exploration);
    synchronized (this) {
      open = exploration;
      lastUsedNanos = System.nanoTime();
      if (isClosed) {
        close();
      }
    }
    Daemons.create("heapstats-graph", () -> keepTryingToFree(exploration), null).start();
  }

  /** On a full heap freeing can fail, and the graph's native memory would then stay for good. */
  private void keepTryingToFree(Exploration exploration) {
    Daemons.rest(0);
    while (true) {
      try {
        freeWhenIdle(exploration);
        return;
      } catch (OutOfMemoryError full) {
        Daemons.rest(RETRY_MILLIS);
      }
    }
  }

  private synchronized void freeWhenIdle(Exploration exploration) {
    while (open == exploration) {
      long left =
          Core.start().graphIdleMillis()
              - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastUsedNanos);
      try {
        if (left > 0) {
          wait(left);
        } else {
          free();
        }
      } catch (InterruptedException e) {
        free();
      }
    }
  }

  private synchronized void free() {
    peek().ifPresent(it -> it.explorer.graph.close());
    open = null;
    notifyAll();
  }

  @Override
  public synchronized void close() {
    isClosed = true;
    free();
  }
}
