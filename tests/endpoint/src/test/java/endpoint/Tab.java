package endpoint;

import static com.microsoft.playwright.options.AriaRole.BUTTON;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What tests do with a page, whichever it shows. */
final class Tab {
  private Tab() {}

  /** By the keyboard. */
  static void press(Page page, String scope, String label) {
    page.locator(scope)
        .getByRole(BUTTON, new Locator.GetByRoleOptions().setName(label))
        .first()
        .press("Enter");
  }

  /** Presses a button that saves a file, and gives the address of that. */
  static String save(Page page, String label, App into) throws IOException {
    Path file = Files.createTempFile(into.folder, "saved", ".html");
    page.waitForDownload(() -> press(page, "body", label)).saveAs(file);
    return file.toUri().toString();
  }

  static void photograph(Page page, App into, String name) {
    page.screenshot(
        new Page.ScreenshotOptions().setFullPage(true).setPath(into.folder.resolve(name + ".png")));
  }
}
