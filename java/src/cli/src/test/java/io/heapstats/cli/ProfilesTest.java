package io.heapstats.cli;

import static io.heapstats.cli.FilesTest.run;
import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.HeapMonitor;
import io.heapstats.HeapProfile;
import io.heapstats.HeapStats;
import io.heapstats.cli.FilesTest.Result;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that read files, on profiles of this JVM: two leaks beside a larger cache. */
class ProfilesTest {
  private static final String OWNER = ProfilesTest.class.getName();
  private static final List<byte[]> CACHE = new ArrayList<>();
  private static final List<Reply> REPLIES = new ArrayList<>();
  private static final List<long[]> AUDIT = new ArrayList<>();

  @TempDir static Path folder;
  private static Path first;
  private static Path second;
  private static Path third;
  private static Path snapshot;
  private static Path recording;

  private record Reply(Object body) {}

  /** By about 2 KB and 1 KB each time. */
  private static void leak(int times) {
    for (int i = 0; i < times; i++) {
      REPLIES.add(new Reply(new byte[2048]));
      AUDIT.add(new long[128]);
    }
  }

  private static Path leakAndProfile(String name) throws IOException {
    leak(1024);
    Path file = folder.resolve(name);
    HeapStats.profile().writeTo(file);
    return file;
  }

  @BeforeAll
  static void takeFiles() throws Exception {
    while (CACHE.size() < 60_000) {
      CACHE.add(new byte[2048]);
    }
    // The first profile loads the classes that the later ones would count as a gain.
    leakAndProfile("warm-up");
    first = leakAndProfile("first");
    second = leakAndProfile("second");
    third = leakAndProfile("third");
    snapshot = folder.resolve("snapshot");
    HeapStats.snapshot().writeTo(snapshot);

    recording = folder.resolve("recording");
    HeapMonitor.Builder eager =
        HeapMonitor.builder().interval(Duration.ofMillis(200)).pauseBudget(100).recordTo(recording);
    try (HeapMonitor monitor = eager.start()) {
      for (int i = 0;
          i < 400
              && monitor.growing().stream().filter(it -> it.name().startsWith(OWNER)).count() < 2;
          i++) {
        leak(128);
        Thread.sleep(50);
      }
    }
  }

  @AfterAll
  static void release() {
    Stream.of(CACHE, REPLIES, AUDIT).forEach(List::clear);
  }

  private static List<CSVRecord> rows(Result result) throws IOException {
    CSVFormat format = CSVFormat.RFC4180.builder().setHeader().get();
    return format.parse(new StringReader(result.out())).getRecords();
  }

  private static void isRefused(Result result, int status, String... words) {
    assertThat(result.status()).as("%s", result).isEqualTo(status);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains(words).doesNotContain(".read", "Exception");
  }

  @Test
  void topListsTheHoldersOfAProfileAndOfARecordingIfAsked() throws IOException {
    CSVRecord largest = rows(run("top", "--format", "csv", first)).get(0);
    assertThat(largest.get("name")).isEqualTo(OWNER + ".CACHE");
    assertThat(Long.valueOf(largest.get("bytes")))
        .isEqualTo(HeapProfile.read(first).bytesUnder(OWNER, "CACHE"));
    assertThat(largest.get("trace")).contains("\n  -> static field " + OWNER + ".CACHE");
    assertThat(run("top", "-n", 1, first).out()).contains("byte[]", "more").doesNotContain("leak");
    assertThat(run("top", "--by", "holder", recording).out()).contains(".CACHE");
    assertThat(run("top", "--format", "json", recording).out()).contains("\"classes\":[");
  }

  @Test
  void aDiffNamesWhatHasGainedAndNotTheCache() throws IOException {
    List<CSVRecord> changes = rows(run("diff", "--format", "csv", first, third));
    assertThat(changes)
        .extracting(it -> it.get("name"))
        .startsWith(OWNER + ".REPLIES", OWNER + ".AUDIT")
        .doesNotContain(OWNER + ".CACHE");
    assertThat(changes.get(0).get("instances")).isEqualTo("4096");
    assertThat(rows(run("diff", "--format", "csv", third, first)).get(0).get("instances"))
        .isEqualTo("-4096");
    assertThat(run("diff", "--fail-over", "5m", first, third).status()).isEqualTo(1);
    assertThat(run("diff", "--fail-over", "9m", first, third).status()).isZero();
    assertThat(run("diff", first, recording).out()).contains(".REPLIES has gained");
    assertThat(run("diff", recording).out()).contains(".REPLIES has gained");
    assertThat(run("diff", snapshot, recording).out())
        .contains("byte[]")
        .doesNotContain(".REPLIES");
  }

  @Test
  void twoLeaksAreTwoRowsInFilesAndInARecording() throws IOException {
    for (Result result :
        List.of(
            run("check", "--format", "csv", first, second, third),
            run("check", "--format", "csv", recording))) {
      List<CSVRecord> leaks = rows(result);
      assertThat(result.status()).isEqualTo(1);
      assertThat(leaks)
          .extracting(it -> it.get("name"))
          .containsExactly(OWNER + ".REPLIES", OWNER + ".AUDIT");
      assertThat(leaks)
          .extracting(it -> it.get("classes"))
          .containsExactly("byte[], " + Reply.class.getName(), "long[]");
      assertThat(
              Double.parseDouble(leaks.get(0).get("bytesPerMinute"))
                  / Double.parseDouble(leaks.get(1).get("bytesPerMinute")))
          .isBetween(1.8, 2.2);
    }
    assertThat(run("growth", "--by", "class", recording).out())
        .contains("long[]")
        .doesNotContain(".AUDIT");
  }

  @Test
  void aStepAndASmallGainPassTheCheck() {
    Result step = run("check", first, third, third);
    assertThat(step).isEqualTo(new Result(0, "Nothing keeps growing, over 3 profiles.\n", ""));
    assertThat(run("check", "--min", "3m", first, second, third).out())
        .contains(".REPLIES")
        .doesNotContain(".AUDIT");
    assertThat(run("check", "--min", "30m", first, second, third).status()).isZero();
  }

  @Test
  void whatCannotBeJudgedIsNoPass() throws IOException {
    Path old = Path.of(System.getProperty("released"), "recording-v1.heapstats");
    byte[] whole = Files.readAllBytes(third);
    Path cut = Files.write(folder.resolve("cut"), Arrays.copyOf(whole, whole.length / 2));
    isRefused(run("check", first, second), 3, "three profiles", "are two");
    isRefused(run("check", first, second, cut), 3, "cut", "no profile");
    isRefused(run("check", third, second, first), 3, "oldest first");
    isRefused(run("check", "--min", "1k", first, second, third), 2, "256k");
    isRefused(run("check", first, second, snapshot), 3, "cannot be compared", snapshot.toString());
    isRefused(run("check", "--by", "holder", old), 3, "has no profile");
    isRefused(run("diff", snapshot, first), 3, "cannot be compared");
    isRefused(run("diff", first), 2, "one profile");
    isRefused(run("top", "--by", "package", first), 3, "by holder alone");
    isRefused(run("snapshot", "--by", "holder", 1), 2, "heapstats profile");
    isRefused(run("profile", 1, "-o", "x", "--pprof", "./x"), 2, "different files");
  }

  @Test
  void showPrintsAProfile() {
    assertThat(run("show", first).out())
        .startsWith("It has 1 profile.")
        .contains(".CACHE", ".AUDIT");
    assertThat(run("show", recording).out()).contains("The largest holder is " + OWNER + ".CACHE");
  }
}
