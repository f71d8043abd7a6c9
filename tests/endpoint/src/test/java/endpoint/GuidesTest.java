package endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/**
 * Does what each guide says, and compares with the output that it shows. There a line of three dots
 * stands for any lines, and a number for any other, except in an exit code.
 */
class GuidesTest {
  private static final Path DIST = App.ROOT.resolve("build/dist");
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^\\$ ((?:.*\\\\\n)*.*)\n((?:(?!\\$ ).*\n)*)");
  private static final String NUMBER = "(?<!exit code )\\d[\\d,]*(\\.\\d+)?( [KMG]B)?";
  private static final String NEXT = "=== next command";

  private static String blocks(String guide, String kind) throws IOException {
    String page = Files.readString(App.ROOT.resolve("docs/guides").resolve(guide));
    return Pattern.compile("(?s)```" + kind + "\n(.*?)```")
        .matcher(page)
        .results()
        .map(block -> block.group(1))
        .collect(Collectors.joining());
  }

  private static void assertShows(String output, String shown, Object where) {
    String pattern =
        shown
            .replaceAll(NUMBER, "0")
            .lines()
            .map(line -> line.equals("...") ? "(?s:.*)" : Pattern.quote(line + "\n"))
            .collect(Collectors.joining());
    assertThat(output.replaceAll(NUMBER, "0")).as("%s", where).matches(pattern);
  }

  private static void follow(String guide) throws Exception {
    List<MatchResult> commands = COMMAND.matcher(blocks(guide, "console")).results().toList();
    assertThat(commands).isNotEmpty();
    Path folder = App.newFolder("guide");
    for (String file : List.of("heapstats-cli.jar", "example")) {
      Files.createSymbolicLink(folder.resolve(file), DIST.resolve(file));
    }
    String script =
        commands.stream()
            .map(command -> command.group(1))
            .collect(
                Collectors.joining(
                    "\necho " + NEXT + "\n", "PATH=$0/bin:$PATH\n", "\necho " + NEXT));
    try (App shell =
        new App(folder, List.of("bash", "-c", script, System.getProperty("java.home")))) {
      shell.awaitSuccess();
      String[] outputs = shell.output().split(NEXT + "\n", -1);
      for (int i = 0; i < commands.size(); i++) {
        assertShows(outputs[i], commands.get(i).group(2), commands.get(i).group(1) + " " + folder);
      }
    }
  }

  @Test
  void aLeakInProduction() throws Exception {
    follow("production.md");
  }

  @Test
  void aJvmThatDied() throws Exception {
    follow("died.md");
  }

  @Test
  void aLeakTestFailsUntilTheLeakIsMended() throws Exception {
    Path folder = App.newFolder("guide");
    Path source = Files.writeString(folder.resolve("PaymentsTest.java"), blocks("test.md", "java"));
    String path = System.getProperty("path.examples") + ":" + DIST.resolve("example/shop.jar");
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        ToolProvider.getSystemJavaCompiler().run(null, null, errors, "-cp", path, "" + source);
    assertThat(status).as("%s", errors).isZero();

    String[] run = {"-cp", folder + ":" + path, "apps.JUnitRun", "PaymentsTest"};
    try (App leaking = App.java("guide", "", run);
        App mended = App.java("guide", "-Dshop.mended=true", run)) {
      assertThat(leaking.process.waitFor()).isOne();
      assertShows(leaking.output(), blocks("test.md", "text"), leaking.folder);
      mended.awaitSuccess();
    }
  }
}
