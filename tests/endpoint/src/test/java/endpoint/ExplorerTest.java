package endpoint;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static endpoint.Tab.press;

import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** The explorer in a browser and on the command line, for a running JVM and for its files. */
class ExplorerTest {
  private static final String ORDER = "apps.Shop$Order";

  /** What the command prints on both streams. It must end with that status. */
  private static String cli(int status, Object... arguments) throws Exception {
    String[] all =
        Stream.concat(Stream.of("-jar", App.CLI), Stream.of(arguments).map(Object::toString))
            .toArray(String[]::new);
    try (App command = App.java("cli", "", all)) {
      Assertions.assertThat(command.process.waitFor()).as(command.output()).isEqualTo(status);
      return command.output();
    }
  }

  private static JsonNode json(String output) throws Exception {
    return App.JSON.readTree(
        output.lines().filter(it -> it.startsWith("{")).findAny().orElseThrow());
  }

  private static void inBrowser(ThrowingConsumer<Page> test) throws Throwable {
    List<String> faults = new ArrayList<>();
    try (Playwright playwright = Chromium.driver()) {
      Page page = Chromium.launch(playwright).newPage();
      page.setDefaultTimeout(Chromium.PATIENCE_MILLIS);
      page.onPageError(faults::add);
      page.onDialog(dialog -> faults.add("a dialog: " + dialog.message()));
      test.accept(page);
    }
    Assertions.assertThat(faults).isEmpty();
  }

  /** From the totals to one order, and from there to who refers to it. */
  private static void followAnOrder(Page page) {
    page.selectOption("#explorer-view", "class");
    page.fill("#explorer-search", "shop$order");
    assertThat(page.locator("#explored tbody tr")).hasCount(1);
    press(page, "#explored", ORDER);
    assertThat(page.locator("#object-parts")).containsText("static field apps.Shop.ORDERS");
    page.locator("#object-parts li .link:not(.unfold)").first().click();
    assertThat(page.locator("#object-parts"))
        .containsText("field " + ORDER + ".customer: apps.Shop$Customer");
    page.locator("#object-parts ul").last().locator(".link:not(.unfold)").click();
    assertThat(page.locator("#object-name")).hasText("java.util.HashMap$Node");
    press(page, "#object", "Back");
    assertThat(page.locator("#object-name")).hasText(ORDER);
    press(page, "#object", "Close");
    page.fill("#explorer-search", "");
  }

  /** It is a benchmark, which prints how long each step takes on the graph in {@code -Pexplore}. */
  @Test
  @EnabledIfSystemProperty(named = "explore", matches = ".+")
  void timeEachStep() throws Throwable {
    String big = "-Xmx1g -XX:TieredStopAtLevel=4";
    try (App view = App.java("view", big, "-jar", App.CLI, "view", System.getProperty("explore"))) {
      view.await(() -> view.output().contains("Ctrl-C"));
      inBrowser(
          page -> {
            page.navigate(
                view.output().lines().filter(it -> it.startsWith("http")).findAny().orElseThrow());
            assertThat(page.locator("#histogram td").first()).isVisible();
            String link = " .link:not(.unfold)";
            for (int level = 1; level <= 6; level++) {
              time(
                  page,
                  "unfold level " + level,
                  "#explored" + " li".repeat(level) + " .unfold",
                  "");
            }
            for (String totals : List.of("waste", "thread", "loader", "package", "class")) {
              time(page, totals, "#explorer-view", totals);
            }
            for (int row = 1; row <= 6; row++) {
              time(
                  page,
                  "instances and paths of class " + row,
                  "#explored tr:nth-child(" + row + ")" + link,
                  "");
              time(page, "one object", "#object-parts li" + link, "");
              time(page, "back", "#object-back", "");
              press(page, "#object", "Close");
            }
          });
    }
  }

  /** From a click or a choice until the page has drawn its answer. */
  private static void time(Page page, String step, String selector, String choice) {
    String script =
        """
        ([selector, choice]) => new Promise((done) => {
          const [control, start] = [document.querySelector(selector), performance.now()];
          const observer = new MutationObserver((changes) => {
            if (changes.some((it) => it.addedNodes.length > 0 && !it.target.closest("#notices"))) {
              observer.disconnect();
              requestAnimationFrame(() => done(Math.round(performance.now() - start)));
            }
          });
          observer.observe(document.body, { childList: true, subtree: true });
          control.value = choice;
          control.dispatchEvent(new Event(choice ? "input" : "click"));
        })
        """;
    System.out.println(step + ": " + page.evaluate(script, List.of(selector, choice)) + " ms");
  }

  @Test
  void onePauseServesAllQuestionsUntilNobodyAsks() throws Throwable {
    String flags =
        "-Dleak=true -Dhostile=true -Dheapstats.pause.budget=100% -Dheapstats.graph.idle=20s";
    try (App app = App.on("jdk", "OnJdk", flags)) {
      inBrowser(
          page -> {
            page.navigate(app.uri().toString());
            int walks = app.walks().length;
            press(page, "#explorer", "Take a graph to explore");
            assertThat(page.locator("#explored li").first()).containsText("<img src=x");
            page.locator("#explored .unfold").first().click();
            page.locator("#explored li li .unfold").first().click();
            assertThat(page.locator("#explored li li li")).hasCount(25);
            Tab.photograph(page, app, "tree");
            followAnOrder(page);
            page.selectOption("#explorer-view", "waste");
            assertThat(page.locator("#explored")).containsText(ORDER + ".invoice has");
            Assertions.assertThat(app.walks()).hasSize(walks + 1);

            press(page, "#explorer", "Take a graph to explore");
            page.selectOption("#explorer-view", "package");
            page.check("#explorer-changes");
            assertThat(page.locator("#explored"))
                .containsText(Pattern.compile("apps\\+[\\d,]+\\+"));
            assertThat(page.locator("#explorer-note")).containsText("One pause copies");
            assertThat(page.locator("#problem")).isHidden();
          });
    }
  }

  @Test
  void theCommandsAndThePageTakeGraphsAndDumps() throws Throwable {
    try (App app = App.on("jdk", "OnJdk", "-Dleak=true")) {
      app.uri();
      long pid = app.process.pid();
      Path graph = app.folder.resolve("first.heapgraph");
      Path dump = app.folder.resolve("second.hprof");
      cli(0, "graph", pid, "-o", graph);
      Assertions.assertThat(cli(0, "waste", pid)).contains("DUPLICATE_STRINGS", ORDER + ".invoice");
      Assertions.assertThat(cli(0, "explore", pid, "--class", "apps.Shop.Customer", "--keys"))
          .containsPattern("name \"c\\d+\"");
      String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
      new App(App.newFolder("jcmd"), List.of(jcmd, "" + pid, "GC.heap_dump", dump.toString()))
          .awaitSuccess();
      app.close();

      Assertions.assertThat(cli(0, "leaks", dump))
          .contains("4-byte references", "apps.Shop.ORDERS holds")
          .doesNotContain("key \"");
      Assertions.assertThat(
              json(cli(0, "diff", graph, dump, "--format", "json"))
                  .get("holders")
                  .findValuesAsText("name"))
          .contains("apps.Shop.ORDERS");
      Assertions.assertThat(cli(0, "explore", dump, "--since", graph, "-n", "0"))
          .containsPattern("\\+[\\d,]+ +apps.Shop\\$Order");
      JsonNode order =
          json(cli(0, "explore", graph, "--class", ORDER, "-n", "1", "--format", "json"))
              .at("/objects/0");
      Assertions.assertThat(
              cli(0, "explore", graph, "--object", order.get("id"), "--show", "referrers"))
          .contains("field java.util.HashMap$Node.value");
      Assertions.assertThat(cli(0, "waste", graph)).contains("cannot look for duplicates");
      Assertions.assertThat(cli(3, "graph", graph, "-o", dump)).contains("is not replaced");

      Path report = app.folder.resolve("report.html");
      cli(0, "report", dump, "-o", report);
      try (App view =
          App.java(
              "view", "", "-jar", App.CLI, "view", dump.toString(), "--since", graph.toString())) {
        view.await(() -> view.output().contains("Ctrl-C"));
        inBrowser(
            page -> {
              page.navigate(
                  view.output()
                      .lines()
                      .filter(it -> it.startsWith("http"))
                      .findAny()
                      .orElseThrow());
              assertThat(page.locator("#holdings")).containsText("Shop.ORDERS");
              followAnOrder(page);
              assertThat(page.locator("#explorer-changes")).isVisible();
              Tab.photograph(page, view, "view");
              assertThat(page.locator("#notice")).isHidden();

              page.navigate(report.toUri().toString());
              page.locator("#explored li .link:not(.unfold)").first().click();
              assertThat(page.locator("#object-parts")).containsText("What it refers to");
              assertThat(page.locator("#object-problem")).isHidden();
            });
      }
    }
  }
}
