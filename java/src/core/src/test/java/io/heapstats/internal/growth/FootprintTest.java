package io.heapstats.internal.growth;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final int CACHE = 1;
  private static final int LEAK = 2;
  private static final int LITERALS = 3;

  private static Map<Integer, Long> paths(long cache, long leak, long literals) {
    return Map.of(CACHE, cache, LEAK, leak, LITERALS, literals);
  }

  @Test
  void theFirstGraphBlamesThePathOfTheNearestSize() {
    assertThat(Footprint.NONE.next(paths(9000, 1100, 10), 1000).blamed).containsExactly(LEAK);
  }

  @Test
  void aLaterGraphBlamesThePathThatHasGrown() {
    Footprint first = Footprint.NONE.next(paths(3000, 1000, 10), 1000);
    assertThat(first.next(paths(3000, 9000, 10), 3000).blamed).containsExactly(LEAK);
  }

  @Test
  void aTrifleBetweenTwoGraphsDoesNotTakeTheBlame() {
    Footprint first = Footprint.NONE.next(paths(3000, 100, 10), 100);
    Footprint second = first.next(paths(3000, 9000, 10), 3000);
    assertThat(second.next(paths(3000, 9000, 12), 3000).blamed).containsExactly(LEAK);
  }
}
