package endpoint;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.util.Map;

/** The machine's own Chromium, headless. Each test class needs a driver for its thread. */
final class Chromium {
  static final double PATIENCE_MILLIS = 60_000;

  private Chromium() {}

  static Playwright driver() throws Exception {
    Map<String, String> environment =
        Map.of(
            "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD",
            "1",
            "PLAYWRIGHT_NODEJS_PATH",
            App.tool("node") + "/bin/node");
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    return Playwright.create(new Playwright.CreateOptions().setEnv(environment));
  }

  static Browser launch(Playwright driver) throws Exception {
    return driver
        .chromium()
        .launch(new BrowserType.LaunchOptions().setExecutablePath(App.tool("chromium")));
  }
}
