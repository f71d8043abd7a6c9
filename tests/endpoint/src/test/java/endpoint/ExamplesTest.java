package endpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Compiles the Java examples of each page of the docs into one program, and runs it. */
class ExamplesTest {
  private static final Pattern EXAMPLE = Pattern.compile("(?s)```java\n(.*?)```");
  private static final String PATH = System.getProperty("path.examples");

  private static final String PROGRAM =
      """
      import io.heapstats.*;
      import io.heapstats.junit.*;
      import io.heapstats.micrometer.*;
      import io.heapstats.web.*;
      import java.io.IOException;
      import java.lang.ref.WeakReference;
      import java.nio.file.Paths;
      import java.sql.Connection;
      import org.junit.jupiter.api.Test;
      import org.junit.jupiter.api.extension.ExtendWith;

      public class Page extends apps.Examples {
        %s

        public static void main(String[] args) throws Exception {
          %s
          System.exit(0);
        }
      }
      """;

  @TestFactory
  List<DynamicTest> theyCompileAndRun() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> docs = Files.list(App.ROOT.resolve("docs"))) {
      Stream<Path> pages = docs.filter(page -> page.toString().endsWith(".md"));
      for (Path page : Stream.concat(Stream.of(App.ROOT.resolve("README.md")), pages).toList()) {
        List<String> examples =
            EXAMPLE.matcher(Files.readString(page)).results().map(it -> it.group(1)).toList();
        if (!examples.isEmpty()) {
          tests.add(dynamicTest(page.getFileName().toString(), () -> run(program(examples))));
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  private static String program(List<String> examples) {
    StringBuilder members = new StringBuilder();
    StringBuilder statements = new StringBuilder();
    for (String example : examples) {
      String code =
          example
              .replace("import io.heapstats.*;", "")
              .replace("/var/log/heapstats", "recording")
              .replace("7070", "0");
      if (code.contains("class ShopTest")) {
        members.append("static ").append(code);
        statements.append("apps.JUnitRun.main(new String[] {ShopTest.class.getName()});\n");
      } else {
        statements.append("{\n").append(code).append("}\n");
      }
    }
    return PROGRAM.formatted(members, statements);
  }

  private static void run(String program) throws Exception {
    Path source = Files.writeString(App.newFolder("source").resolve("Page.java"), program);
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-cp", PATH, "" + source);
    assertThat(status).as("%s", errors).isZero();

    try (App app = App.java("example", "", "-cp", source.getParent() + ":" + PATH, "Page")) {
      app.awaitSuccess();
    }
  }
}
