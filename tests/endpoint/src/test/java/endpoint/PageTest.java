package endpoint;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.APIResponse;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.SelectOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The page in headless Chromium. Its screenshots stay in each application's folder. */
class PageTest {
  private static final String FIELD = "apps.Shop.ORDERS";

  private static Playwright playwright;
  private static Browser browser;

  private final List<String> faults = new ArrayList<>();
  private Page page;

  @BeforeAll
  static void launch() throws Exception {
    playwright = Chromium.driver();
    browser = Chromium.launch(playwright);
  }

  @AfterAll
  static void quit() {
    playwright.close();
  }

  @BeforeEach
  void openTab() {
    page = browser.newPage(new Browser.NewPageOptions().setViewportSize(1200, 900));
    page.setDefaultTimeout(Chromium.PATIENCE_MILLIS);
    page.onConsoleMessage(message -> faults.add(message.text()));
    page.onPageError(faults::add);
    page.onDialog(dialog -> faults.add("a dialog: " + dialog.message()));
    page.onRequest(
        request -> {
          if (!request.url().matches("(http://127.0.0.1:\\d+/|file:|data:|blob:).*")) {
            faults.add("a request for " + request.url());
          }
        });
  }

  @AfterEach
  void nothingWentWrong() {
    page.close();
    Assertions.assertThat(faults).isEmpty();
  }

  private void press(String scope, String label) {
    Tab.press(page, scope, label);
  }

  private void photograph(App app, String name) {
    Tab.photograph(page, app, name);
  }

  /** Before its server ends, which the page would complain of. */
  private void leave() {
    assertThat(page.locator("#problem")).isHidden();
    assertThat(page.locator("#notice")).isHidden();
    page.navigate("about:blank");
  }

  @Test
  void itLeadsFromTheVerdictToTheField() throws Exception {
    String flags =
        " -Dleak=true -Dheapstats.record.to=recording"
            + " -Dservlet=io.heapstats.web.jakarta.DiagnosticsServlet";
    try (App app = App.on("tomcat11", "OnTomcat", App.EAGER + flags)) {
      page.navigate(app.uri().toString().replaceFirst("/$", ""));
      assertThat(page.locator("#level")).hasText("LEAK");
      assertThat(page.locator("#headline"))
          .containsText(Pattern.compile("^Shop.ORDERS keeps growing, by .* a minute"));
      assertThat(page.locator("#field")).hasText(FIELD);
      assertThat(page.locator("#chart canvas")).isVisible();
      assertThat(page.locator("#diff")).containsText("apps.Shop$Order");

      assertThat(page.locator("#growth td").first()).hasText("Shop.ORDERS");
      assertThat(page.locator("#holder-chart .u-legend")).containsText("Shop.ORDERS");

      press("#verdict", "Find the holders (pauses about");
      assertThat(
              page.locator("#suspects summary")
                  .filter(new Locator.FilterOptions().setHasText(FIELD)))
          .hasCount(1);
      press("#verdict", "Take a snapshot");
      assertThat(page.locator("#classes-note")).containsText("counted on DIRECT");
      press("#verdict", "Take a profile (pauses about");
      assertThat(page.locator("#verdict [aria-disabled=true]")).hasCount(0);
      assertThat(bar("Shop.ORDERS")).hasAttribute("data-kind", "gain");
      photograph(app, "light");
      theFlameGraphZoomsAndCompares();
      press("#treemap", "class Shop");
      assertThat(page.locator("#trail button")).hasCount(2);

      press("header", "Dark");
      page.fill("#search", "shop$order");
      press("#histogram", "apps.Shop$Order");
      press("#class", "Trace the paths");
      assertThat(page.locator("#paths pre").first()).containsText("static field " + FIELD);
      press("#class", "Count the references");
      assertThat(page.locator("#references")).containsText("java.util.HashMap$Node");
      photograph(app, "dark");
      page.keyboard().press("Escape");
      assertThat(page.locator("dialog[open]")).hasCount(0);
      String saved = Tab.save(page, "Save as one file", app);
      leave();

      page.navigate(saved);
      assertThat(page.locator("#saved")).containsText("This is a saved page");
      assertThat(page.locator("#saved")).not().containsText("could no longer be asked");
      assertThat(page.locator("#field")).hasText(FIELD);
      assertThat(page.locator("#treemap")).isVisible();
      theFlameGraphZoomsAndCompares();
      itShowsTheRecording(app.folder.resolve("recording").toString());
    }
  }

  private Locator bar(String text) {
    return page.locator("#flame button").filter(new Locator.FilterOptions().setHasText(text));
  }

  private void theFlameGraphZoomsAndCompares() {
    assertThat(bar("Shop.ORDERS")).isVisible();
    assertThat(bar("HashMap.table")).hasCount(0);
    press("#flame", "Shop.ORDERS");
    assertThat(bar("Shop.ORDERS")).hasAttribute("style", Pattern.compile("width: 100%"));
    assertThat(bar("Shop$Order.customer")).hasAttribute("data-kind", "application");

    page.selectOption("#profile-since", new SelectOption().setIndex(1));
    assertThat(bar("Shop$Order.customer")).hasAttribute("data-kind", "gain");
    page.check("#by-change");
    assertThat(bar("Shop.ORDERS")).containsText("(+");
    press("#holdings", "Shop.ORDERS");
    assertThat(page.locator("#holding-trace")).containsText(FIELD + " has gained");
    assertThat(page.locator("#holding-classes")).containsText("apps.Shop$Order");
    page.keyboard().press("Escape");
  }

  private void itShowsTheRecording(String recording) throws Exception {
    try (App view = App.java("view", "", "-jar", App.CLI, "view", recording);
        App report = App.java("report", "", "-jar", App.CLI, "report", recording)) {
      view.await(() -> view.output().contains("Ctrl-C"));
      report.awaitSuccess();
      String served =
          view.output().lines().filter(line -> line.startsWith("http")).findAny().orElseThrow();
      for (String uri :
          List.of(served, report.folder.resolve("heapstats.html").toUri().toString())) {
        page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        page.navigate(uri);
        assertThat(page.locator("#level")).hasText("LEAK");
        assertThat(page.locator("#headline")).containsText("Shop.ORDERS keeps growing");
        assertThat(bar("Shop.ORDERS")).hasAttribute("data-kind", "gain");
        theFlameGraphZoomsAndCompares();
        assertThat(page.locator("#evidence")).containsText(FIELD);
        assertThat(page.locator("#diff")).containsText("apps.Shop$Order");
        page.selectOption("#from", new SelectOption().setIndex(2));
        press("#growth", "Shop$Order");
        assertThat(page.locator("#references")).containsText("not been counted");
        assertThat(page.locator("button.pausing")).hasCount(0);
        page.keyboard().press("Escape");
        photograph(report, "recording");
        leave();
      }
    }
  }

  @Test
  void namesStayTextAmong50000Classes() throws Exception {
    try (App app =
        App.on(
            "jdk",
            "OnJdk",
            "-Dhostile=true -Dclasses=50000 -Xmx256m -Dheapstats.pause.budget=100%")) {
      page.navigate(app.uri().toString());
      assertThat(page.locator("#level")).hasText("UNKNOWN");
      // The button's answer is held back, so that a poll shows the snapshot first.
      List<Runnable> answers = new ArrayList<>();
      page.route(
          "**/api/snapshot",
          route -> {
            APIResponse response = route.fetch();
            answers.add(() -> route.fulfill(new Route.FulfillOptions().setResponse(response)));
          });
      press("#verdict", "Take a snapshot");
      assertThat(page.locator("#classes-note"))
          .containsText(Pattern.compile("of 5\\d,\\d+ classes"));
      assertThat(page.locator("#histogram tbody tr")).hasCount(15);
      press("#histogram", "Instances");
      page.waitForCondition(() -> !answers.isEmpty());
      answers.get(0).run();
      assertThat(page.locator("#verdict [aria-disabled=true]")).hasCount(0);
      assertThat(page.locator("#histogram td").first())
          .containsText("evil.<img src=x onerror=alert(1)>");
      page.fill("#search", "class4999");
      assertThat(page.locator("#histogram tbody tr")).hasCount(11);

      press("#verdict", "Find the holders");
      assertThat(page.locator("#suspects")).containsText("thread \"<img src=x");
      assertThat(page.locator("#loader-table")).containsText("<img src=x");
      assertThat(page.locator("#treemap")).containsText("<img src=x");
      press("#verdict", "Take a profile");
      assertThat(page.locator("#holdings")).containsText("<img src=x");
      assertThat(page.locator("img")).hasCount(0);
      photograph(app, "hostile");
      leave();

      String profile = app.download("api/download-profile").toString();
      try (App report = App.java("report", "", "-jar", App.CLI, "report", profile)) {
        report.awaitSuccess();
        page.navigate(report.folder.resolve("heapstats.html").toUri().toString());
        assertThat(page.locator("#level")).hasText("UNKNOWN");
        assertThat(page.locator("#headline")).containsText("The largest holder is");
        assertThat(bar("the heap")).isVisible();
        assertThat(page.locator("#holdings")).containsText("<img src=x");
        assertThat(page.locator("img")).hasCount(0);
        leave();
      }
    }
  }
}
