package io.heapstats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.AbstractList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HeapSnapshotTest {
  private final HeapSnapshot snapshot =
      new Snapshots().add(1, "[B", 1000).add(2, "shop.Order", 20).add(3, "shop.Order", 3).build();

  @Test
  void aNameSumsOverLoadersAndAnArrayHasTwoNames() {
    assertThat(snapshot.instancesOf("shop.Order")).isEqualTo(23);
    assertThat(
            List.of(
                snapshot.bytesOf("[B"), snapshot.bytesOf("byte[]"), snapshot.bytesOf(byte[].class)))
        .containsOnly(16_000L);
    assertThat(snapshot.instancesOf("Order")).isZero();
  }

  @Test
  void aTypeThatCanHaveNoInstancesIsRefused() {
    for (Class<?> type : List.of(List.class, AbstractList.class, int.class)) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> snapshot.instancesOf(type))
          .withMessageContaining("instancesOfSubtypes");
    }
  }

  @Test
  void itPrintsAsAnAlignedTable() {
    assertThat(snapshot)
        .hasToString(
            """
            LIVE: 1,023 instances, 16,368 bytes, 3 classes (DIRECT, paused 1.5 ms)
            instances   bytes  class       loader
                1,000  16,000  byte[]      bootstrap
                   20     320  shop.Order  bootstrap
                    3      48  shop.Order  bootstrap\
            """);
  }

  @Test
  void aNameStaysTextInATerminal() {
    HeapSnapshot odd = new Snapshots().add(1, "a\n\u001b[2J%s\u202eé", 1).build();
    assertThat(odd.toString()).contains("a\\u000a\\u001b[2J%s\\u202eé").hasLineCount(3);
    assertThat(odd.classes().get(0).toString()).doesNotContain("\u001b");
  }

  @Test
  void itsBufferCannotChangeIt() {
    assertThat(snapshot.toByteBuffer().isReadOnly()).isTrue();
  }
}
