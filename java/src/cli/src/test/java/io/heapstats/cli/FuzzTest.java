package io.heapstats.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.HeapStatsException;
import io.heapstats.agent.Agent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Text with random damage is read, or refused with a message. Nothing else may be thrown. */
class FuzzTest {
  private static final int ROUNDS = 2000 * Integer.getInteger("fuzz");
  private static final List<String> PIECES =
      List.of(
          "\n",
          "\r",
          " ",
          "\t",
          ",",
          "=",
          ":",
          ".",
          "%",
          "[",
          "L",
          ";",
          "(",
          ")",
          "-",
          "0",
          "\0",
          "\ufeff",
          "ö",
          "\u0663",
          "Total",
          "9".repeat(18),
          "9".repeat(30),
          "[".repeat(300),
          "/0x",
          "$$Lambda",
          "ms",
          "g");

  private final Random random = new Random(1);

  @TempDir Path folder;

  private String damaged(String text) {
    StringBuilder out = new StringBuilder(text);
    for (int changes = 1 + random.nextInt(4); changes > 0; changes--) {
      int from = random.nextInt(out.length() + 1);
      int to = Math.min(out.length(), from + random.nextInt(1 << random.nextInt(6)));
      String copy = text.substring(random.nextInt(text.length()));
      out.replace(
          from, to, random.nextInt(4) == 0 ? copy : PIECES.get(random.nextInt(PIECES.size())));
    }
    return out.toString();
  }

  @Test
  void histogramText() throws IOException {
    Path file = folder.resolve("histogram.txt");
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      String clean = round % 2 == 0 ? FilesTest.CLEAN : FilesTest.CLEAN.replaceFirst("Total.*", "");
      String text = damaged(round % 3 == 0 ? clean.replaceAll("(?m)^", "shop-1 | ") : clean);
      Files.writeString(file, text);
      try {
        assertThat(HistogramText.read(file, note -> {}).stream().flatMap(List::stream))
            .as(text)
            .isNotEmpty()
            .flatMap(histogram -> histogram.rows)
            .allMatch(row -> row.bytes >= 0 && row.instances >= 0);
      } catch (IOException e) {
        assertThat(e).as(text).hasMessageContaining("histogram.txt");
        refused++;
      }
    }
    assertThat(refused).isStrictlyBetween(0, ROUNDS);
  }

  @Test
  void agentOptions() {
    // With no web.address, which would be looked up.
    String clean =
        "interval=2min,pause.budget=1.5%,record.limit=64m,threads=4,engine=auto,web.port=80,jmx=true";
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      String options = damaged(clean);
      try {
        assertThat(Agent.parse(options).keySet())
            .as(options)
            .allMatch(name -> name.matches("[a-z.]+"));
      } catch (HeapStatsException e) {
        assertThat(e.getMessage()).as(options).endsWith(".").doesNotContain("\n", "\0");
        refused++;
      }
    }
    assertThat(refused).isStrictlyBetween(0, ROUNDS);
  }
}
