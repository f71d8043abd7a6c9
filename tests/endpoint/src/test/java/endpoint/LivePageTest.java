package endpoint;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import apps.Steered;
import com.fasterxml.jackson.databind.JsonNode;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.LocatorAssertions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One page in Chromium, beside a JVM that leaks, recovers, freezes, dies and is restarted. */
class LivePageTest {
  private static final String ORDERS = "apps.Steered.ORDERS";
  private static final String AUDIT = "apps.Steered.AUDIT";
  private static final String FLAGS =
      "-Xmx256m -Dheapstats.interval=300ms -Dheapstats.growth.period=4s"
          + " -Dheapstats.pause.budget=100% -Dheapstats.pause.limit=10s -Dport=";

  private final List<String> errors = new ArrayList<>();
  private BrowserContext user;
  private Page page;
  private App app;

  @Test
  void itStaysTrueWhateverBecomesOfTheJvm() throws Exception {
    String flags = FLAGS + App.freePort();
    try (App first = App.on("jdk", "Steered", flags);
        Playwright playwright = Chromium.driver()) {
      app = first;
      user = Chromium.launch(playwright).newContext();
      user.setDefaultTimeout(Chromium.PATIENCE_MILLIS);
      page = user.newPage();
      page.onPageError(errors::add);
      app.tell("load plugins");
      app.tell("keep a closed loader");
      app.tell("fill the cache");
      app.tell("leak orders");

      aFailureInTheFirstLoadEndsNoPolling();
      aLeakIsNotPutDownToTheCacheBeforeIt();
      app.tell("leak entries");
      app.tell("deadlock");
      aNewAlertAppearsWhileOneIsOpen();
      eachLeakHasItsOwnField();
      app.tell("stop leaking");
      app.tell("resolve it");
      whatAnAlertHasFoundIsShownBesideTheHolders();
      app.tell("release it");
      aLoaderIsFoundAsShownAndAskedWhyItIsAlive();
      whatWasAskedOfAClassIsDated();
      itFitsANarrowScreen();
      theAddressAndTheThemeOutlastAReload();
      theVerdictClearsWithItsCauses();
      aFrozenJvmIsNoticed();
      aDeadJvmsPageCanStillBeSaved();
      try (App second = App.on("jdk", "Steered", flags)) {
        second.uri();
        aRestartIsNoticedAndNothingOfTheOldJvmStays();
      }
      assertThat(errors).isEmpty();
    }
  }

  private Locator at(String selector) {
    return page.locator(selector);
  }

  private Locator at(String selector, String text) {
    return at(selector).filter(new Locator.FilterOptions().setHasText(text));
  }

  private void press(String scope, String label) {
    Tab.press(page, scope, label);
  }

  private void aFailureInTheFirstLoadEndsNoPolling() throws Exception {
    page.route("**/api/status", Route::abort, new Page.RouteOptions().setTimes(1));
    Route.FulfillOptions full =
        new Route.FulfillOptions()
            .setStatus(503)
            .setHeaders(Map.of("X-HeapStats", "1"))
            .setBody("{\"error\":\"The heap is too full.\"}");
    page.route("**/api/snapshot?*", route -> route.fulfill(full));
    page.navigate(app.uri().toString());
    assertThat(at("#notice")).containsText("does not answer");
    assertThat(at("#notice")).hasText("Not up to date: the snapshots. The heap is too full.");
    assertThat(at("#flame")).isVisible();
    page.unroute("**/api/snapshot?*");
    assertThat(at("#histogram")).containsText("byte[]");
    assertThat(at("#notice")).isHidden();
  }

  private void aLeakIsNotPutDownToTheCacheBeforeIt() throws Exception {
    app.await(
        () -> {
          JsonNode verdict = app.get("api/status").get("verdict");
          assertThat(verdict.findValuesAsText("field"))
              .as("%s", verdict)
              .doesNotContain("apps.Steered.CACHE");
          return verdict.get("kind").asText().equals("LEAK")
              && verdict.get("field").asText().equals(ORDERS);
        });
    assertThat(at("#field")).hasText(ORDERS);
    assertThat(app.get("api/growth").at("/growing/0/bytesPerMinute").asLong())
        .isCloseTo(Steered.LEAK_BYTES_PER_MINUTE, withinPercentage(20));
    app.await(
        () ->
            Files.readString(app.folder.resolve("application.log"))
                .contains("Steered.ORDERS keeps growing"));
  }

  private void aNewAlertAppearsWhileOneIsOpen() {
    Locator first = at("#events details", "Steered.ORDERS keeps growing").last();
    first.locator("summary").press("Enter");
    assertThat(at("#events summary", "DEADLOCK alert")).isVisible();
    assertThat(first.locator("pre")).isVisible();
    assertThat(first.locator("summary")).isFocused();
    assertThat(at("#findings")).containsText("2 threads are in a deadlock.");
  }

  private void eachLeakHasItsOwnField() throws Exception {
    assertThat(at("#growth tr", "Steered.AUDIT")).containsText("Steered$Entry");
    assertThat(at("#growth tr", "Steered.ORDERS")).containsText("Steered$Order");
    JsonNode verdict = app.get("api/status").get("verdict");
    assertThat(
            verdict.findParents("field").stream()
                .flatMap(it -> Stream.concat(Stream.of(it), it.path("others").valueStream())))
        .map(it -> it.get("field").asText() + " " + it.at("/class/name").asText())
        .contains(ORDERS + " apps.Steered$Order", AUDIT + " apps.Steered$Entry");
    Tab.photograph(page, app, "findings");
  }

  private void whatAnAlertHasFoundIsShownBesideTheHolders() {
    assertThat(at("#alerted")).containsText("apps.Steered.CLOSED, by the STALE_LOADER alert");
    page.fill("#search", "steered$order");
    page.selectOption("#snapshot", at("#snapshot option").last().getAttribute("value"));
    press("#histogram", "apps.Steered$Order");
    assertThat(at("#class-found")).containsText(ORDERS + ", by the GROWTH alert of");
    page.keyboard().press("Escape");
  }

  private void aLoaderIsFoundAsShownAndAskedWhyItIsAlive() throws Exception {
    JsonNode all = app.get("api/loaders?limit=10000&search=gen%20%23").get("loaders");
    String unlisted = "gen #" + all.get(599).at("/loader/id");
    assertThat(app.get("api/loaders").get("loaders").findValues("loader"))
        .doesNotContain(all.get(599).get("loader"));
    page.fill("#search", unlisted);
    assertThat(at("#histogram tbody")).containsText("gen.Rule[]");
    page.fill("#loader-search", unlisted);
    press("#loader-table", unlisted);
    List<Route> held = new ArrayList<>();
    page.route("**/api/paths?*", held::add, new Page.RouteOptions().setTimes(1));
    press("#loader", "Find what keeps it alive");
    assertThat(at("#progress")).containsText("Find what keeps it alive…");
    assertThat(at("#progress")).isVisible();
    page.waitForCondition(() -> !held.isEmpty());
    held.get(0).resume();
    assertThat(at("#loader-paths")).containsText("static field apps.Steered.PLUGINS");
    assertThat(at("#progress")).isHidden();
    page.keyboard().press("Escape");
  }

  private void whatWasAskedOfAClassIsDated() throws Exception {
    assertThat(at("#level")).hasText("STEADY");
    app.post("api/snapshot?references=true");
    app.tell("make a widget");
    press("#verdict", "Take a snapshot");
    page.fill("#search", "steered$widget");
    // The monitor may count the references by itself at any time, and would then see the widget.
    // So the page keeps getting the server's first answer, and must say what that one says.
    List<String> first = new ArrayList<>();
    page.route(
        "**/api/references?*",
        route -> {
          first.add(first.isEmpty() ? route.fetch().text() : first.get(0));
          route.fulfill(
              new Route.FulfillOptions().setContentType("application/json").setBody(first.get(0)));
        });
    press("#histogram", "apps.Steered$Widget");
    page.waitForCondition(() -> !first.isEmpty());
    boolean isCounted = App.JSON.readTree(first.get(0)).required("instances").asInt() > 0;
    assertThat(at("#references"))
        .containsText(isCounted ? "for 1 instance." : "have not been counted for this class");
    page.unroute("**/api/references?*");
    press("#class", "Trace the paths");
    assertThat(at("#paths")).containsText("apps.Steered.WIDGETS");
    page.keyboard().press("Escape");
    app.tell("make another");
    press("#histogram", "apps.Steered$Widget");
    assertThat(at("#paths p"))
        .hasText(Pattern.compile("As of \\d{4}-\\d\\d-\\d\\d \\d\\d:\\d\\d:\\d\\d UTC\\."));
    assertThat(at("#paths button")).containsText("Trace the paths again");
    page.keyboard().press("Escape");
  }

  private void itFitsANarrowScreen() {
    page.setViewportSize(375, 700);
    page.fill("#search", "wide.");
    page.fill("#loader-search", "wide.");
    press("#verdict", "Find the holders");
    assertThat(at("#suspects")).containsText(ORDERS);
    assertThat(at("#loader-table")).containsText(Steered.LONG_NAME);
    Tab.photograph(page, app, "narrow");
    assertThat((int) page.evaluate("document.documentElement.scrollWidth"))
        .isLessThanOrEqualTo(375);
    press("#histogram", Steered.LONG_NAME + "[]");
    assertThat(at("#paths")).containsText("not been traced");
    assertThat(at("#class").evaluate("it => it.scrollWidth <= it.clientWidth")).isEqualTo(true);
    page.keyboard().press("Escape");
    page.setViewportSize(1200, 500);
  }

  private void theAddressAndTheThemeOutlastAReload() throws Exception {
    press("header", "Dark");
    page.navigate("about:blank");
    page.navigate(app.uri() + "#loaders");
    assertThat(at("#loader-table table")).isInViewport(new LocatorAssertions.IsInViewportOptions());
    assertThat(at("html")).hasAttribute("data-theme", "dark");
  }

  private void theVerdictClearsWithItsCauses() throws Exception {
    assertThat(at("#level")).hasText("STEADY");
    assertThat(at("#holder")).isHidden();
    assertThat(at("#events summary", "STALE_LOADER")).containsText("which ended at");
    assertThat(at("#events summary", "DEADLOCK")).containsText("which ended at");
    assertThat(at("#findings b").allTextContents()).containsOnly("OVER");
  }

  private void aFrozenJvmIsNoticed() throws Exception {
    // This file tells scripts/stalling not to wake the JVM.
    Path frozen = Files.createFile(app.folder.resolve("frozen"));
    app.signal("STOP");
    assertThat(at("#notice")).containsText("may be frozen");
    Files.delete(frozen);
    app.signal("CONT");
    assertThat(at("#notice")).isHidden();
  }

  private void aDeadJvmsPageCanStillBeSaved() throws Exception {
    assertThat(at("#suspects")).containsText(ORDERS);
    app.process.destroyForcibly().waitFor();
    assertThat(at("#notice")).containsText("This is what it said last, at");
    isTheFirstJvms(Tab.save(page, "Save as one file", app));
    assertThat(page).hasURL(app.uri() + "#loaders");
  }

  private void isTheFirstJvms(String file) {
    try (Page saved = user.newPage()) {
      saved.onPageError(errors::add);
      saved.navigate(file);
      assertThat(saved.locator("#saved"))
          .containsText("It leaves out all that the page had not shown");
      assertThat(saved.locator("#events")).containsText("DEADLOCK alert");
      assertThat(saved.locator("#flame")).containsText("Steered.ORDERS");
      assertThat(saved.locator("#histogram")).containsText("byte[]");
      assertThat(saved.locator("#notice")).isHidden();
    }
  }

  private void aRestartIsNoticedAndNothingOfTheOldJvmStays() throws Exception {
    assertThat(at("#restart")).containsText("has been restarted");
    assertThat(at("#notice")).isHidden();
    assertThat(at("#histogram")).containsText("byte[]");
    assertThat(at("main")).not().containsText("Steered.ORDERS");
    isTheFirstJvms(Tab.save(page, "Save the earlier one's page", app));
  }
}
