package endpoint;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static com.microsoft.playwright.options.AriaRole.BUTTON;
import static endpoint.RoutesTest.EXPOSED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.APIResponse;
import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Response;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.FormData;
import com.microsoft.playwright.options.HttpCredentials;
import com.microsoft.playwright.options.HttpCredentialsSend;
import com.microsoft.playwright.options.RequestOptions;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The page's buttons in Chromium, on applications that Spring Security guards against CSRF. */
class CsrfTest {
  private static final String USER =
      "Basic " + Base64.getEncoder().encodeToString("user:secret".getBytes(UTF_8));
  private static final String OWN_PORT =
      "-Dmanagement.server.port=0 -Dmanagement.server.address=127.0.0.1";

  private static Playwright playwright;
  private static Browser browser;

  enum Login {
    FORM,
    BASIC,
    /**
     * Basic, as a proxy adds it. The defaults never ask a browser for that, but show their form.
     */
    HEADER
  }

  @BeforeAll
  static void launch() throws Exception {
    playwright = Chromium.driver();
    browser = Chromium.launch(playwright);
  }

  @AfterAll
  static void quit() {
    playwright.close();
  }

  @ParameterizedTest
  @CsvSource({
    "boot4secured, FORM, ''",
    "boot3secured, HEADER, " + OWN_PORT,
    "boot3fluxSecured, FORM, " + OWN_PORT,
    "boot4fluxSecured, HEADER, ''",
    "boot4fluxSecured, FORM, -Dcsrf=reactive-cookie",
    "boot4secured, BASIC, -Dcsrf=stateless -Dservlet=io.heapstats.web.jakarta.DiagnosticsServlet",
    "boot3secured, BASIC, -Dcsrf=unmasked",
    "boot4secured, FORM, -Dcsrf=spa",
    "boot2secured, FORM, -Dservlet=io.heapstats.web.javax.DiagnosticsServlet",
  })
  void theButtonsWorkAndTheProtectionHolds(String host, Login login, String flags)
      throws Exception {
    try (App app = App.on(host, "Secured", EXPOSED + "-Dheapstats.pause.budget=100% " + flags);
        BrowserContext user = browser.newContext(optionsFor(login))) {
      user.setDefaultTimeout(Chromium.PATIENCE_MILLIS);
      if (login == Login.FORM) {
        logIn(app, user);
      }
      Page page = user.newPage();
      page.navigate(app.uri().toString());

      assertThat(press(page, "Take a snapshot").url()).endsWith("api/snapshot");
      assertThat(page.locator("#classes-note")).containsText("counted on DIRECT");
      if (login == Login.FORM) {
        // This replaces the token while the page stays open. A poll with the old session's cookie
        // would end the new session.
        page.route("**/api/**", Route::abort);
        logIn(app, user);
        page.unroute("**/api/**");
      }
      assertThat(press(page, "Find the holders").url()).endsWith("api/suspects");
      assertThat(press(page, "Take a profile").url()).endsWith("api/profile");
      if (flags.isEmpty()) {
        theActuatorsPageIsSaved(app, page);
      }
      aRefusalSaysWhatToDo(page);
      page.close();

      postsWithNoTokenAreRefused(app, user);
      if (!flags.contains("unmasked")) {
        // That application takes no form at all.
        aScriptPostsAsTheDocsSay(app, user);
      }
      if (!host.startsWith("boot2")) {
        // Spring Security 5 itself starts a session for each login.
        pollingStartsNoSession(app);
      }
    }
  }

  private static Browser.NewContextOptions optionsFor(Login login) {
    HttpCredentials basic =
        new HttpCredentials("user", "secret").setSend(HttpCredentialsSend.ALWAYS);
    return new Browser.NewContextOptions()
        .setHttpCredentials(login == Login.BASIC ? basic : null)
        .setExtraHTTPHeaders(login == Login.HEADER ? Map.of("Authorization", USER) : Map.of());
  }

  /**
   * It posts the form itself, as the browser would fetch a style sheet and offer to keep the
   * password.
   */
  private static void logIn(App app, BrowserContext user) throws Exception {
    String login = app.uri().resolve("/login").toString();
    Matcher token =
        Pattern.compile("name=\"_csrf\"[^>]* value=\"([^\"]+)\"")
            .matcher(user.request().get(login).text());
    assertThat(token.find()).as("the form has a token").isTrue();
    FormData form =
        FormData.create()
            .set("username", "user")
            .set("password", "secret")
            .set("_csrf", token.group(1));
    APIResponse answer =
        user.request().post(login, RequestOptions.create().setForm(form).setMaxRedirects(0));
    assertThat(answer.status()).isEqualTo(302);
    assertThat(answer.headers().get("location")).doesNotContain("login");
  }

  private static void theActuatorsPageIsSaved(App app, Page page) throws IOException {
    String file = Tab.save(page, "Save as one file", app);
    try (Page saved = page.context().newPage()) {
      saved.navigate(file);
      assertThat(saved.locator("#histogram")).containsText("byte[]");
      assertThat(saved.locator("#saved")).containsText("This is a saved page");
      assertThat(saved.locator("#saved")).not().containsText("could no longer be asked");
    }
  }

  private static void aRefusalSaysWhatToDo(Page page) {
    page.route(
        "**/api/snapshot", route -> route.fulfill(new Route.FulfillOptions().setStatus(403)));
    button(page, "Take a snapshot").click();
    assertThat(page.locator("#problem")).containsText("Reload the page, and log in");
  }

  private static Locator button(Page page, String label) {
    return page.getByRole(BUTTON, new Page.GetByRoleOptions().setName(label)).first();
  }

  /** Gives the answer to the button's POST, once one has succeeded. */
  private static Response press(Page page, String label) {
    return page.waitForResponse(
        response -> response.request().method().equals("POST") && response.ok(),
        button(page, label)::click);
  }

  private static APIResponse post(BrowserContext user, String uri, String form) {
    return user.request()
        .post(
            uri,
            RequestOptions.create()
                .setMaxRedirects(0)
                .setHeader("X-HeapStats", "1")
                .setHeader("X-HeapStats-CSRF", "fetch")
                .setHeader("Content-Type", "application/x-www-form-urlencoded")
                .setData(form));
  }

  /** It differs from the refused requests in nothing but the token. */
  private static void aScriptPostsAsTheDocsSay(App app, BrowserContext user) throws Exception {
    RequestOptions asking = RequestOptions.create().setHeader("X-HeapStats-CSRF", "fetch");
    String field =
        user.request()
            .get(app.uri() + "api/status", asking)
            .headers()
            .get("x-heapstats-csrf-field");
    assertThat(post(user, app.uri() + "api/snapshot", field).status()).isEqualTo(200);
  }

  private static void postsWithNoTokenAreRefused(App app, BrowserContext user) throws Exception {
    String orders = Files.readString(app.folder.resolve("orders"));
    for (String uri : List.of(app.uri() + "api/snapshot", orders)) {
      for (String body : List.of("", "_csrf=wrong")) {
        APIResponse refused = post(user, uri, body);
        // The filter comes before a basic login, so the page of its error may ask for one.
        assertThat(refused.status()).as(uri).isIn(401, 403);
        assertThat(refused.headers()).doesNotContainKeys("x-heapstats", "x-heapstats-csrf-field");
      }
    }
  }

  private static void pollingStartsNoSession(App app) throws Exception {
    for (String route : List.of("", "api/status", "api/snapshot")) {
      HttpResponse<String> polled =
          app.send("GET", route, "Authorization", USER, "X-HeapStats", "1");
      assertThat(polled.statusCode()).isEqualTo(200);
      assertThat(polled.headers().allValues("Set-Cookie")).noneMatch(it -> it.contains("SESSION"));
      assertThat(polled.headers().allValues("X-HeapStats-CSRF-Field")).isEmpty();
    }
  }
}
