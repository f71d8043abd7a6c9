package io.heapstats.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The commands that read files. */
class FilesTest {
  private static final String RELEASED = System.getProperty("released");
  static final String CLEAN =
      """
       num     #instances         #bytes  class name (module)
      -------------------------------------------------------
         1:          1500          72000  [B (java.base@17.0.15)
         2:           100           2400  shop.Größe
         3:             2             48  [Lshop.Order;
         4:             1             16  shop.Cart$$Lambda$7/0x0000000800c01000
      Total          1603          74464
      """;

  @TempDir Path folder;

  record Result(int status, String out, String err) {}

  static Result run(Object... arguments) {
    StringWriter out = new StringWriter();
    StringWriter err = new StringWriter();
    int status =
        Main.commandLine(Path.of("unused"))
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new Result(status, out.toString(), err.toString());
  }

  private Path file(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "histo", ".txt"), text);
  }

  private Path orders(long megabytes) throws IOException {
    return file("1: 5 " + (megabytes << 20) + " shop.Order\n2: 1 1000 shop.Cart\n");
  }

  @Test
  void textBecomesATable() throws IOException {
    assertThat(run("top", "--format", "csv", file(CLEAN)))
        .isEqualTo(
            new Result(
                0,
                """
                instances,bytes,name
                1500,72000,byte[]
                100,2400,shop.Größe
                2,48,shop.Order[]
                1,16,shop.Cart$$Lambda$7/0x0000000800c01000
                """,
                ""));
  }

  static Stream<UnaryOperator<String>> asPeopleSaveIt() {
    return Stream.of(
        text -> text.replace("\n", "\r\n"),
        text -> text.replace("\n", "\r"),
        text -> "\uFEFF" + text.substring(text.indexOf("   1:")),
        text -> "4711:\n" + text,
        text -> "ann@shop:~$ jcmd 4711 GC.class_histogram\n4711:\n\n" + text + "ann@shop:~$ ",
        text -> "Fri Dec 25 10:15:00 UTC 2026\n10:15: before the release\n" + text,
        text -> text.substring(0, text.indexOf("\nTotal")),
        text -> text.replace("\n", "  \n\n").replaceAll(" +", "\t").replace("Total", "TOTAL"),
        text -> text.replace(" (module)", "").replace(" (java.base@17.0.15)", ""));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void otherFormsReadTheSame(UnaryOperator<String> change) throws IOException {
    assertThat(run("top", file(change.apply(CLEAN))).out).isEqualTo(run("top", file(CLEAN)).out);
  }

  @ParameterizedTest
  @CsvSource({
    "'   2:.*\\n', '', row 2 is due",
    "'   4:.*\\n', '', the total in line 6",
    "'(?s)  shop.Cart.*', '', line 6 is no whole row",
    "72000, '72,000', line 3 is no whole row",
    "(?s).*, '', it is empty",
    "(?s).+, a letter, has no row of a histogram"
  })
  void damageIsNamed(String regex, String replacement, String message) throws IOException {
    Result result = run("top", file(CLEAN.replaceAll(regex, replacement)));

    assertThat(result.status).isEqualTo(3);
    assertThat(result.err).contains(message).hasLineCount(1);
  }

  @Test
  void namesStayText() throws IOException {
    Path file = file("1: 1 32 =cmd|\"x\",y\n2: 1 16 a\u001b[2J\u202eb\nTotal 2 48");

    assertThat(run("top", "--format", "CSV", file).out)
        .contains("32,\"'=cmd|\"\"x\"\",y\"\n", "a\\u001b[2J\\u202eb");
    assertThat(run("top", "--format", "json", file).out)
        .contains("\"=cmd|\\\"x\\\",y\"", "a\\u001B[2J\\u202Eb");
    assertThat(run("top", file).out).contains("a\\u001b[2J\\u202eb");
  }

  @Test
  void aDiffMatchesGeneratedNamesAndSumsByPackage() throws IOException {
    String later =
        CLEAN
            .replace("$7/0x0000000800c01000", "$9/0x00007f01")
            .replace(" 2400", " 9400")
            .replace("74464", "81464");

    assertThat(run("diff", "--format", "csv", file(CLEAN), file(later)).out)
        .isEqualTo("instances,bytes,name\n0,7000,shop.Größe\n");
    assertThat(run("diff", "--by", "package", file(CLEAN + later)).out)
        .containsPattern("\\+7,000 +shop\n");
  }

  @ParameterizedTest
  @CsvSource({"9%,1", "10%,0", "9m,1", "10 MB,0", "0,1", "5,2", "much,2"})
  void aDiffFailsOverItsLimit(String limit, int status) throws IOException {
    assertThat(run("diff", "--fail-over", limit, orders(100), orders(110)).status)
        .isEqualTo(status);
  }

  @Test
  void checkFailsOnGrowthAlone() throws IOException {
    Result grows = run("check", orders(10), orders(20), orders(31));

    assertThat(grows.status).isEqualTo(1);
    assertThat(grows.out).contains("shop.Order").doesNotContain("shop.Cart");
    assertThat(run("growth", orders(10), orders(20), orders(31)).status).isZero();
    assertThat(run("check", "--min", "30m", orders(10), orders(20), orders(31)).status).isZero();
    assertThat(run("check", orders(10), orders(30), orders(30)).status).isZero();
    assertThat(run("check", orders(10), orders(30)).err).contains("use diff");
  }

  @Test
  void eachCommandReadsARecording() {
    Path recording = Path.of(RELEASED, "recording-v1.heapstats");

    assertThat(run("top", recording).out).contains("scenarios.Exhaustion$Block");
    assertThat(run("diff", recording).out).containsPattern("\\+[\\d,]+ +byte\\[]");
    assertThat(run("check", "--format", "json", recording).out)
        .contains("\"bytesPerMinute\"", "byte[]");
    assertThat(run("show", recording).out)
        .contains("GROWTH alert", "HEAP incident", "Exhaustion.HOARD");
    assertThat(run("top", "--by", "loader", Path.of(RELEASED, "snapshot-v1.heapstats")).out)
        .contains("bootstrap");
  }

  @Test
  void aRecordingWithNoProfilesGetsItsVerdictFromItsIncidents() {
    Path recording = Path.of(RELEASED, "recording-v1.heapstats");
    Result check = run("check", recording);

    assertThat(check.status).isEqualTo(1);
    assertThat(check.out)
        .startsWith("LEAK: The heap ran out at")
        .containsPattern(
            "byte\\[] grew by .* until the heap was full.\n.*\nHeld by scenarios.Exhaustion.HOARD");
    assertThat(run("check", "--min", "1g", recording).status).isEqualTo(1);
    assertThat(run("check", "--by", "package", recording).out).contains("(no package) grew by");
    assertThat(run("show", "--format", "json", recording).out)
        .contains("\"verdict\":\"LEAK\"", "\"field\":\"scenarios.Exhaustion.HOARD\"");
  }

  @Test
  void aCommandReplacesOnlyAFileOfItsOwnKind() throws IOException {
    Path snapshot = Path.of(RELEASED, "snapshot-v1.heapstats");
    Path notes = file("<!doctype html><html>my notes</html>");
    Path report = file("");

    for (Result refused :
        List.of(
            run("report", snapshot, "-o", notes),
            run("snapshot", 1, "-o", notes),
            run("profile", 1, "--pprof", notes))) {
      assertThat(refused.status).isEqualTo(3);
      assertThat(refused.err).contains("is not replaced");
    }
    assertThat(notes).content().contains("my notes");
    assertThat(run("report", snapshot, "-o", report).status).isZero();
    assertThat(run("report", snapshot, "-o", report).status).isZero();
  }

  @ParameterizedTest
  @CsvSource({"abc", "65536", "-1"})
  void aWrongPortIsAWrongOption(String port) {
    Result result = run("view", "--port", port, Path.of(RELEASED, "snapshot-v1.heapstats"));

    assertThat(result.status).isEqualTo(2);
    assertThat(result.err.lines().findFirst().orElseThrow())
        .contains("--port")
        .doesNotContain("web.port");
  }

  @Test
  void aMissingFileAndAWrongOptionHaveTheirOwnCodes() {
    assertThat(run("top", folder.resolve("none")))
        .satisfies(it -> assertThat(it.err).contains("There is no file"))
        .extracting(Result::status)
        .isEqualTo(3);
    assertThat(run("top", "--format", "xml", "x").status).isEqualTo(2);
    assertThat(run("attach", "1", "intervall=1s").err).contains("interval,");
  }
}
