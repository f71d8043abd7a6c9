package io.heapstats.internal.budget;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FullHeapTest {
  private static final long START = 1_000_000;

  private final FullHeap heap = new FullHeap();

  /** As in an application that is busy, and whose collections never rest for long. */
  private boolean isFull(long now) {
    System.gc();
    return heap.isFull(now);
  }

  @Test
  void aFailureThatIsNoticedAfterTheHeapHasEmptiedIsNoLimit() {
    System.gc();
    heap.allocationFailed(START);
    assertThat(isFull(START)).isFalse();
  }

  @Test
  void aFailureInAHalfFullHeapIsBelievedForATimeThatDoubles() {
    byte[] held = new byte[(int) (HeapRoom.capacity() / 2)];
    System.gc();
    heap.allocationFailed(START);
    assertThat(isFull(START + 59_000)).isTrue();
    assertThat(isFull(START + 61_000)).isFalse();

    heap.allocationFailed(START + 61_000);
    assertThat(isFull(START + 180_000)).isTrue();
    assertThat(isFull(START + 182_000)).isFalse();
    assertThat(held).isNotEmpty();
  }
}
