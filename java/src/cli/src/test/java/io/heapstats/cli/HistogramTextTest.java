package io.heapstats.cli;

import static io.heapstats.cli.FilesTest.CLEAN;
import static io.heapstats.cli.FilesTest.run;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.cli.FilesTest.Result;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One histogram, as each tool writes it and each log passes it on. */
class HistogramTextTest {
  private static final String JHSDB =
      """
      Attaching to process ID 4711, please wait...
      JVM version is 25.0.3+9-LTS
      Object Histogram:

      num \t  #instances\t#bytes\tClass description
      --------------------------------------------------------------------------
      1:\t\t1500\t72000\tbyte[]
      2:\t\t100\t2400\tshop.Größe
      3:\t\t2\t48\tshop.Order[]
      4:\t\t1\t16\tshop.Cart$$Lambda$7+0x0000000800c01000
      Total : \t1603\t74464Iterating over heap. This may take a while...
      Heap traversal took 2.815 seconds.
      """;
  private static final String OPENJ9 =
      """
        num   object count     total size    class name
      -------------------------------------------------
          1           1500          72000    [B
          2            100           2400    shop.Größe
          3              2             48    [Lshop.Order;
          4              1             16    shop.Cart$$Lambda$7.0x0000000800C01000
      Total           1603          74464
      """;

  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "histo", ".txt"), text);
  }

  private void assertReadsAsClean(String text) throws IOException {
    assertThat(run("top", file(text))).as(text).isEqualTo(run("top", file(CLEAN)));
  }

  /** The prefix is a format for each line's number. */
  private static String behind(String prefix, String text) {
    List<String> lines = text.lines().toList();
    return IntStream.range(0, lines.size())
        .mapToObj(i -> prefix.formatted(i) + lines.get(i) + "\n")
        .collect(joining());
  }

  private static String withOrders(int megabytes) {
    long bytes = (long) megabytes << 20;
    return CLEAN.replace(" 48 ", " " + bytes + " ").replace("74464", "" + (74416 + bytes));
  }

  private static String inTurns(String one, String other) {
    List<String> ones = one.lines().toList();
    List<String> others = other.lines().toList();
    return IntStream.range(0, ones.size())
        .mapToObj(i -> ones.get(i) + "\n" + others.get(i) + "\n")
        .collect(joining());
  }

  static Stream<String> prefixes() {
    return Stream.of(
        "",
        "2026-03-04T10:15:30.%09dZ ",
        "2026-03-04T10:15:30.%09d+01:00 stdout F ",
        "[pod/shop-7d9f8-x2x4z/app] ",
        "shop-1  | ",
        "\u001b[36mshop-1  |\u001b[0m ",
        "Mar 04 10:15:%02d web3 java[4711]: ",
        "> > ",
        ">",
        "[2.%03ds][trace][gc,classhisto      ] GC(8) ",
        "2026-03-04 10:15:30,%03d  INFO 4711 --- [main] shop.Report : ",
        "%6d\t",
        "shop.log:%d:",
        "request=%x7f ");
  }

  @ParameterizedTest
  @MethodSource("prefixes")
  void eachToolsTextReadsTheSameBehindAPrefix(String prefix) throws IOException {
    for (String text : List.of(CLEAN, JHSDB, OPENJ9)) {
      assertReadsAsClean(behind(prefix, text));
    }
  }

  @ParameterizedTest
  @MethodSource("prefixes")
  void damageIsNamedBehindAPrefix(String prefix) throws IOException {
    for (String text : List.of(CLEAN, JHSDB, OPENJ9)) {
      assertThat(run("top", file(behind(prefix, text.replaceFirst(".*Order.*\n", "")))))
          .matches(it -> it.status() == 3 && it.err().contains("row 3 is due"));
      assertThat(run("top", file(behind(prefix, text.replace("2400", "2408")))))
          .matches(it -> it.status() == 3 && it.err().contains("the total in line"));
      assertThat(run("top", file(behind(prefix, text.substring(0, text.indexOf("Total"))))))
          .matches(it -> it.out().contains("74,464") && it.err().contains("has no total"));
    }
  }

  @Test
  void theLinesMayBeInAnyOrder() throws IOException {
    assertReadsAsClean(
        CLEAN
            .lines()
            .sorted(comparing(it -> it.replaceFirst(".* {2}", "")))
            .collect(joining("\n")));
    assertReadsAsClean(CLEAN.lines().sorted().collect(joining("\n")));
    List<String> lines = CLEAN.lines().skip(1).collect(Collectors.toList());
    Random random = new Random(1);
    for (int round = 0; round < 20; round++) {
      Collections.shuffle(lines, random);
      assertReadsAsClean(String.join("\n", lines));
    }
  }

  @Test
  void sortedHistogramsMayFollowEachOther() throws IOException {
    String text =
        Stream.of(1, 3)
            .flatMap(size -> withOrders(size).lines().sorted(Collections.reverseOrder()))
            .collect(joining("\n"));

    assertThat(run("diff", "--format", "csv", file(text)))
        .isEqualTo(new Result(0, "instances,bytes,name\n0,2097152,shop.Order[]\n", ""));
  }

  @Test
  void theApplicationsOwnLinesArePassedOver() throws IOException {
    String own = "batch 1: 100 200 items\nqueue 3: 17\ncart total 3 4\nsizes 1 20 300 ok\n";

    assertReadsAsClean(behind("shop-1 | ", own + CLEAN.replace("   3:", own + "   3:") + own));
  }

  @Test
  void jvmsThatWriteAtOnceStayApart() throws IOException {
    String leaking = withOrders(1) + withOrders(2) + withOrders(3);
    Path log =
        file(
            inTurns(
                behind("shop-1 | 10:15:%02d ", leaking),
                behind("shop-2 | 10:15:%02d ", CLEAN.repeat(3))));

    assertThat(run("growth", "--format", "csv", log).out())
        .endsWith("name,run\n2097152,1048576,3145728,shop.Order[],shop-1 |\n");
    Result top = run("top", log);
    assertThat(top.out()).isEqualTo(run("top", file(CLEAN)).out());
    assertThat(top.err()).contains("\"shop-1 |\", \"shop-2 |\"", "began last");
  }

  @Test
  void jvmsThatCannotBeToldApartAreRefused() throws IOException {
    assertThat(run("top", file(inTurns(CLEAN, withOrders(1)))))
        .matches(it -> it.status() == 3 && it.err().contains("If several JVMs wrote at once"));
  }

  @Test
  void aLogThatIsCutAtEitherEndGivesAWarning() throws IOException {
    String tail = CLEAN.substring(CLEAN.indexOf("   3:"));
    Result rotated = run("top", file(behind("> ", tail + CLEAN)));

    assertThat(rotated.out()).isEqualTo(run("top", file(CLEAN)).out());
    assertThat(rotated.err()).contains("starts inside a histogram");
    assertThat(run("top", file(tail)).status()).isEqualTo(3);
    assertThat(run("top", file(CLEAN + CLEAN.replace(tail, ""))).err())
        .contains("no total for 1 of its 2 histograms, the first in line 10");
  }

  @Test
  void rowsInsideJsonAreNamed() throws IOException {
    assertThat(run("top", file(CLEAN.replaceAll(".+", "{\"message\":\"$0\"}"))).err())
        .contains("inside JSON");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkGivesTheEncoding(Charset encoding) throws IOException {
    Path file = Files.writeString(file(""), "\uFEFF" + CLEAN.replace("\n", "\r\n"), encoding);

    assertThat(run("top", file)).isEqualTo(run("top", file(CLEAN)));
  }

  @ParameterizedTest
  @CsvSource({"UTF-16LE, no byte-order mark", "windows-1252, line 4 is not in UTF-8"})
  void anEncodingWithNoMarkIsNamed(Charset encoding, String message) throws IOException {
    assertThat(run("top", Files.writeString(file(""), CLEAN, encoding)))
        .matches(it -> it.status() == 3 && it.err().contains(message));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[Ljdk.internal.vm.FillerElement; (java.base@25)",
        "jdk.internal.vm.FillerArray (java.base@21)",
        "Ljdk.internal.vm.FillerArray; (java.base@21)",
        "jdk.internal.vm.FillerObject"
      })
  void fillersCountTowardsTheTotalAndAreLeftOut(String filler) throws IOException {
    String padded = CLEAN.replace("Total", "5: 7 5000 " + filler + "\nTotal");

    assertReadsAsClean(padded.replace("1603", "1610").replace("74464", "79464"));
    assertThat(run("top", file(padded.replace("74464", "79464"))).err()).contains("the total");
  }

  @Test
  void fillersThatJhsdbCallsIntArraysGiveAWarning() throws IOException {
    assertThat(run("top", file(JHSDB.replaceAll("byte\\[|shop.Order\\[", "int["))))
        .matches(it -> it.out().contains("74,464") && it.err().contains("two rows of int[]"));
  }
}
