package io.heapstats.web.internal;

import java.util.Objects;
import java.util.Scanner;

/** The files that the build has made. The page is one file, so it works below any path. */
final class Page {
  /** It allows just the page's own script and style, by their hashes. */
  static final String POLICY = resource("policy.txt").trim();

  private Page() {}

  /** With {@code answers} the page reads those, and asks no server. They must be Base64. */
  static String html(String answers) {
    return resource("page.html").replace("data-answers=\"\"", "data-answers=\"" + answers + "\"");
  }

  static String resource(String name) {
    try (Scanner in =
        new Scanner(Objects.requireNonNull(Page.class.getResourceAsStream(name), name), "UTF-8")) {
      return in.useDelimiter("\\A").next();
    }
  }
}
