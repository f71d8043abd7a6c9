package endpoint;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.Recording;
import io.heapstats.internal.format.FrameFile;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.schema.Message;
import io.heapstats.internal.text.Text;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * The verdict on JVMs that have run out, as the page, a report, {@code show} and {@code check} give
 * it.
 */
class VerdictTest {
  private static final String ORDERS = "apps.Steered.ORDERS";
  private static final String FLAGS =
      "-Xmx128m -Dheapstats.interval=100ms -Dheapstats.pause.budget=100%"
          + " -Dheapstats.pause.limit=10s -Dheapstats.record.to=recording"
          + " -XX:MarkSweepDeadRatio=0";
  private static final int HEADER_BYTES = 12;

  private static Path survived;
  private static Path secondLeak;
  private static Path slowDeath;
  private static Path slowDeathByClass;

  /** A run that has a deadlock and then dies, and a later one that is healthy. */
  private static Path twoRuns;

  private static JsonNode liveAfterExport;
  private static JsonNode liveWhenFull;

  private record Result(int status, String out) {}

  @BeforeAll
  static void record() throws Exception {
    try (App app = App.on("jdk", "Steered", FLAGS + " -XX:+ExitOnOutOfMemoryError")) {
      app.tell("deadlock");
      app.tell("fill the cache");
      app.tell("fill the heap");
      slowDeath = copy(app, true);
      slowDeathByClass = copy(app, false);
      liveWhenFull = app.get("api/status").get("verdict");
      app.await(() -> app.get("api/alerts").toString().contains("DEADLOCK"));
      app.process.getOutputStream().write("die\n".getBytes(StandardCharsets.UTF_8));
      app.process.getOutputStream().flush();
      app.process.waitFor();
      twoRuns = app.folder.resolve("recording");
    }
    try (App app = App.on("jdk", "Steered", FLAGS)) {
      app.tell("fill the cache");
      copy(app, true, twoRuns);
      app.tell("export too much");
      survived = copy(app, true);
      liveAfterExport = new OpenApi(app).get("api/status").get("verdict");
      app.tell("fill the heap");
      secondLeak = copy(app, true);
    }
  }

  private static Path copy(App app, boolean withProfiles) throws IOException {
    return copy(app, withProfiles, App.newFolder("copy"));
  }

  /**
   * Its recording as of now. Without profiles but those of the last incident, its growth can be
   * told only by class.
   */
  private static Path copy(App app, boolean withProfiles, Path into) throws IOException {
    List<Incident> incidents = Recording.read(app.folder.resolve("recording")).incidents();
    long lastIncident =
        incidents.isEmpty() ? 0 : incidents.get(incidents.size() - 1).time().toEpochMilli();
    for (File file :
        app.folder
            .resolve("recording")
            .toFile()
            .listFiles((folder, name) -> name.endsWith(".heapstats"))) {
      try (FrameFile frames = new FrameFile(file.toPath());
          OutputStream out = Files.newOutputStream(into.resolve(file.getName()))) {
        out.write(Files.readAllBytes(file.toPath()), 0, HEADER_BYTES);
        frames.scan(
            (position, message) -> {
              if (withProfiles || !hasProfile(message, lastIncident)) {
                byte[] alone = SnapshotFile.content(message);
                out.write(alone, HEADER_BYTES, alone.length - HEADER_BYTES);
              }
            });
      }
    }
    return into;
  }

  private static boolean hasProfile(byte[] message, long spared) {
    Message root = Messages.of(message);
    return root.profile() != null
        || (root.incident() != null && root.incident().atMillis() != spared);
  }

  private static Result cli(Object... arguments) throws Exception {
    String[] all =
        Stream.concat(Stream.of("-jar", App.CLI), Stream.of(arguments).map(String::valueOf))
            .toArray(String[]::new);
    try (App app = App.java("cli", "", all)) {
      int status = app.process.waitFor();
      return new Result(
          status, app.output().replaceAll("(?m)^(Still reading|The profiles name no).*\n", ""));
    }
  }

  /** What {@code check} prints, after it has failed with the verdict that opens {@code show}. */
  private static String failedCheck(Path recording) throws Exception {
    Result check = cli("check", "--min", "1m", recording);
    assertThat(check.status).as(check.out).isEqualTo(1);
    String show = cli("show", recording).out;
    String summary = show.substring(0, show.indexOf("\n== "));
    assertThat(summary)
        .contains(check.out.lines().filter(it -> !it.startsWith("Run ")).findFirst().orElseThrow());
    assertThat(summary.lines().count()).as(summary).isLessThanOrEqualTo(24);
    assertThat(
            Pattern.compile("(?m)^== .* at (\\d{4}-\\S+Z)")
                .matcher(show)
                .results()
                .map(it -> Instant.parse(it.group(1)))
                .toList())
        .hasSizeGreaterThan(2)
        .isSorted();
    return check.out;
  }

  @Test
  void growthUpToAFullHeapIsALeakAndTheCacheIsNone() throws Exception {
    assertThat(failedCheck(slowDeath))
        .containsPattern(
            "^LEAK: Steered.ORDERS grew by (8\\d|9\\d)\\.\\d MB until the heap was full")
        .doesNotContain("Steered.CACHE");
    assertThat(cli("check", slowDeathByClass).out)
        .startsWith("LEAK: byte[] grew by")
        .contains("Held by " + ORDERS)
        .doesNotContain("Steered.CACHE");
    assertThat(liveWhenFull.get("level").asText()).as("%s", liveWhenFull).isEqualTo("LEAK");
    assertThat(liveWhenFull.get("field").asText()).as("%s", liveWhenFull).isEqualTo(ORDERS);
    assertThat(liveWhenFull.get("headline").asText()).contains("until the heap was full");
  }

  @Test
  void aSurvivedErrorHasTheEvidenceOfItsOwnIncident() throws Exception {
    assertThat(failedCheck(survived).split("\n\n", -1)[0])
        .startsWith("ALERT: The heap ran out at")
        .contains("a local variable in apps.Steered.export", "freed afterwards");
    assertThat(liveAfterExport.get("kind").asText()).isEqualTo("EXHAUSTION");
    assertThat(liveAfterExport.get("evidence").asText())
        .contains("a local variable in apps.Steered.export");
  }

  @Test
  void aLeakAfterASurvivedErrorHasTheFiguresOfTheSnapshots() throws Exception {
    List<HeapSnapshot> snapshots = Recording.read(secondLeak).snapshots();
    String last = Text.bytes(snapshots.get(snapshots.size() - 1).totalBytes());
    assertThat(cli("check", secondLeak).out)
        .containsPattern(
            "The live heap went from [12]?\\d\\.\\d MB at .* to "
                + last
                + " at .*, mostly in byte\\[].*\nHeld by "
                + ORDERS);
  }

  @Test
  void aDeathComesBeforeItsDeadlockAndIsPointedOutAmongTheRuns() throws Exception {
    String check = failedCheck(twoRuns);
    assertThat(check)
        .containsSubsequence(
            "LEAK: The heap ran out at", "OutOfMemoryError", ORDERS, "in a deadlock");
    Path report = twoRuns.resolve("report.html");
    assertThat(cli("report", twoRuns, "-o", report).out).contains("died of an OutOfMemoryError");
    try (App view = App.java("view", "", "-jar", App.CLI, "view", twoRuns.toString());
        Playwright playwright = Chromium.driver()) {
      Page page = Chromium.launch(playwright).newPage();
      view.await(() -> view.output().contains("Ctrl-C"));
      String served =
          view.output().lines().filter(it -> it.startsWith("http")).findAny().orElseThrow();
      for (String uri : List.of(served, report.toUri().toString())) {
        page.navigate(uri);
        assertThat(page.locator("#level")).hasText("STEADY");
        page.locator("#run-list .died")
            .filter(new Locator.FilterOptions().setHasText("OutOfMemoryError"))
            .locator("a")
            .click();
        assertThat(page.locator("#level")).hasText("LEAK");
        assertThat(check).contains(page.locator("#headline").textContent());
        assertThat(page.locator("#field")).hasText(ORDERS);
        assertThat(page.locator("#findings")).containsText("in a deadlock");
        assertThat(page.locator("#histogram")).containsText("apps.Steered$Order");
      }
      assertThat(page.locator("#saved"))
          .containsText(Pattern.compile("saved page.* leaves out .*the tables of \\d+ of the"));
      Tab.photograph(page, view, "runs");
    }
  }
}
