package io.heapstats;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SnapshotDiffTest {
  private final HeapSnapshot earlier =
      new Snapshots().add(1, "Same", 5).add(2, "Steady", 9).add(3, "A$$Lambda$1/0x01", 2).build();

  @Test
  void withinOneRunClassesMatchById() {
    SnapshotDiff diff =
        new Snapshots().add(2, "Steady", 9).add(4, "Same", 6).build().since(earlier);

    assertThat(diff.classes()).map(ClassDelta::instances).containsExactly(6L, -2L, -5L);
    assertThat(diff.instancesOf("Same")).isOne();
    assertThat(diff.totalBytes()).isEqualTo(-16);
    assertThat(diff.warnings()).isEmpty();
  }

  @Test
  void acrossRunsClassesMatchByTheStablePartOfTheirName() {
    Snapshots later =
        new Snapshots().add(1, "Steady", 9).add(2, "Same", 5).add(9, "A$$Lambda/0x7f", 3);
    later.run = "another";
    SnapshotDiff diff = later.build().since(earlier);

    assertThat(diff.classes()).map(ClassDelta::instances).containsExactly(1L);
    assertThat(diff.bytesOf("A$$Lambda$1/0x01")).isEqualTo(16);
  }

  @Test
  void itSaysWhenScopeOrLayoutDiffer() {
    Snapshots later = new Snapshots();
    later.scope = 1;
    later.layout = "wide";

    assertThat(later.build().since(earlier).toString())
        .contains("scopes differ: first LIVE; then ALL", "layouts differ: first narrow; then wide");
  }

  @Test
  void theTableHasTheLargestLossAmongManySmallGains() {
    Snapshots later = new Snapshots();
    for (int id = 10; id < 40; id++) {
      later.add(id, "New" + id, 1);
    }
    assertThat(later.build().since(earlier).toString())
        .contains("-144  Steady")
        .endsWith("... and 13 more");
  }
}
