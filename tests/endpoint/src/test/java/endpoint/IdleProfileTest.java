package endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import io.heapstats.HeapProfile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdleProfileTest {
  /** A bean has dozens of paths, and must get the same one each time. */
  @ParameterizedTest
  @ValueSource(ints = {1, 8})
  void likeHeapsGiveLikeProfilesOnSoManyThreads(int threads) throws Exception {
    try (App app = App.on("boot3h2", "Idling", "-Dheapstats.threads=" + threads)) {
      app.awaitSuccess();
      // Taking the first has loaded the library's classes.
      HeapProfile earlier = HeapProfile.read(app.folder.resolve("1.heapstats"));
      long noise = earlier.totalBytes() / 200;

      assertThat(earlier.engine()).isEqualTo(Engine.DIRECT);
      assertThat(earlier.holdings().get(0).trace().toString()).contains("org.h2.");
      for (String file : List.of("2.heapstats", "3.heapstats")) {
        HeapProfile later = HeapProfile.read(app.folder.resolve(file));
        Map<String, Long> gaps = new HashMap<>();
        later.holdings().forEach(it -> gaps.put(it.name(), it.bytes()));
        earlier.holdings().forEach(it -> gaps.merge(it.name(), -it.bytes(), Long::sum));

        assertThat(later.since(earlier).holdings()).allMatch(it -> Math.abs(it.bytes()) <= noise);
        assertThat(gaps.entrySet()).allMatch(it -> Math.abs(it.getValue()) <= noise);
      }
    }
  }
}
