package forks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scenarios.FirstUse;

/** The built jars, in the places where native libraries fail to load. */
class LoadingTest {
  private static final String WORKS = "DIRECT 1000, hooked 1000";
  private static final Jvm JDK = new Jvm(25, "G1", List.of());
  private static final String SCENARIOS = System.getProperty("scenarios.jar");

  @TempDir Path temp;
  @TempDir Path folder;

  private static String jar(String name) throws IOException {
    try (Stream<Path> jars = Files.list(Path.of(System.getProperty("dist"), "lib"))) {
      return jars.filter(it -> it.getFileName().toString().matches(name + "-\\d.*"))
          .findAny()
          .orElseThrow()
          .toString();
    }
  }

  private static String path(String core) throws IOException {
    return core + ":" + jar("flatbuffers-java") + ":" + SCENARIOS;
  }

  /** With no home, and nothing else in its environment. */
  private Process start(String java, String path, List<String> flags, String... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(List.of(java, "-Xmx64m", "-XX:+UseG1GC", "-Duser.home=?"));
    command.addAll(List.of("-Djava.io.tmpdir=" + temp, "--enable-native-access=ALL-UNNAMED"));
    command.addAll(flags);
    command.addAll(List.of("-cp", path, FirstUse.class.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().put("LC_ALL", "C.UTF-8");
    Process process = builder.start();
    CompletableFuture.delayedExecutor(3, TimeUnit.MINUTES).execute(process::destroyForcibly);
    return process;
  }

  private Process start(String... arguments) throws IOException {
    return start(JDK.program("java"), path(jar("heapstats")), List.of(), arguments);
  }

  private static List<String> linesOf(Process process) throws Exception {
    process.getOutputStream().close();
    List<String> lines = process.inputReader(UTF_8).lines().toList();
    assertThat(process.waitFor()).as("%s", lines).isZero();
    return lines;
  }

  private List<Path> leftInTemp() throws IOException {
    try (Stream<Path> files = Files.list(temp)) {
      return files.toList();
    }
  }

  @Test
  void twentyJvmsStartAtOnceAndLeaveNothing() throws Exception {
    List<Process> all = new ArrayList<>();
    while (all.size() < 20) {
      all.add(start());
    }
    for (Process process : all) {
      assertThat(linesOf(process)).containsExactly(WORKS);
    }
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void whatAKilledJvmLeavesIsRemovedAndWhatALiveOneHasIsNot() throws Exception {
    Process killed = start("waits");
    Process alive = start("waits");
    assertThat(List.of(killed.inputReader(UTF_8).readLine(), alive.inputReader(UTF_8).readLine()))
        .containsOnly(WORKS);
    killed.destroyForcibly().waitFor();
    assertThat(leftInTemp()).hasSize(2);
    for (Path left : leftInTemp()) {
      Files.setLastModifiedTime(left, FileTime.fromMillis(0));
    }

    assertThat(linesOf(start())).containsExactly(WORKS);
    assertThat(leftInTemp()).singleElement().asString().contains("heapstats-" + alive.pid() + "-");
    alive.destroyForcibly().waitFor();
  }

  @Test
  void afterACleanerASecondCopyWorksWithoutHooksAndSaysWhy() throws Exception {
    Process process = start(path(jar("heapstats")));
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo(WORKS);
    Jvm.output("rm", "-r", leftInTemp().get(0).toString());

    assertThat(linesOf(process))
        .satisfiesExactly(
            second -> assertThat(second).startsWith("DIRECT 1000").contains("heapstats.tmpdir"),
            first -> assertThat(first).isEqualTo(WORKS));
    assertThat(temp).isEmptyDirectory();
  }

  @Test
  void anotherReleaseWorksBesideItWithoutHooks() throws Exception {
    Path other = Files.copy(Path.of(jar("heapstats")), folder.resolve("other.jar"));
    try (FileSystem jar = FileSystems.newFileSystem(other)) {
      Path library = jar.getPath("io/heapstats/internal/native/linux-x86_64/libheapstats.so");
      Files.writeString(library, "another checksum", StandardOpenOption.APPEND);
    }

    assertThat(linesOf(start(path(other.toString()))))
        .satisfiesExactly(
            first -> assertThat(first).isEqualTo(WORKS),
            second ->
                assertThat(second).startsWith("DIRECT 1000").contains("one release of HeapStats"),
            first -> assertThat(first).isEqualTo(WORKS));
  }

  @Test
  void pathsMayHaveSpacesAndAnyLetters() throws Exception {
    // By a shell, as this JVM's locale may not have the letters.
    String script =
        "d=\"$PWD/Gr$(printf '\\303\\266')sse 100% #1\"; mkdir \"$d\"; cp \"$1\" \"$d/a b.jar\";"
            + " trap 'rm -r \"$d\"' EXIT; LC_ALL=C.UTF-8 \"$2\" -XX:+UseG1GC"
            + " --enable-native-access=ALL-UNNAMED \"-Djava.io.tmpdir=$d\" -cp \"$d/a b.jar$3\""
            + " scenarios.FirstUse";
    Process process =
        new ProcessBuilder(
                "sh", "-c", script, "sh", jar("heapstats"), JDK.program("java"), path(""))
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .start();
    assertThat(linesOf(process)).containsExactly(WORKS);
  }

  @Test
  void itRunsOnTheModulePath() throws Exception {
    String modules =
        String.join(
            ":",
            jar("heapstats"),
            jar("flatbuffers-java"),
            jar("heapstats-web"),
            jar("jackson-core"));
    List<String> flags =
        List.of(
            "-p",
            modules,
            "--add-modules=io.heapstats.web",
            "--enable-native-access=io.heapstats",
            "--illegal-native-access=deny");
    assertThat(linesOf(start(JDK.program("java"), SCENARIOS, flags))).containsExactly(WORKS);
  }

  @Test
  void theHooksCanBeSwitchedOffAlone() throws Exception {
    String off = " 1000, It is switched off by heapstats.hooks=false.";
    for (List<String> expected : List.of(List.of("G1", "DIRECT"), List.of("Z", "PORTABLE"))) {
      List<String> flags =
          List.of("-Dheapstats.hooks=false", "-XX:-UseG1GC", "-XX:+Use" + expected.get(0) + "GC");
      assertThat(linesOf(start(JDK.program("java"), path(jar("heapstats")), flags)))
          .containsExactly(expected.get(1) + off);
    }
  }

  @Test
  void anOldFlatbuffersMayComeFirst() throws Exception {
    String path = System.getProperty("old.flatbuffers") + ":" + path(jar("heapstats"));
    assertThat(linesOf(start(JDK.program("java"), path, List.of()))).containsExactly(WORKS);
  }

  @Test
  void theHooksOfAStrippedImageNeedItsOwnDebugFile() throws Exception {
    Path image = folder.resolve("image");
    Jvm.output(JDK.program("jlink"), "--add-modules=java.base", "--output=" + image);
    String java = image.resolve("bin/java").toString();
    String library = image.resolve("lib/server/libjvm.so").toString();
    String path = path(jar("heapstats"));
    assertThat(linesOf(start(java, path, List.of()))).containsExactly(WORKS);

    Path debug = image.resolve("lib/server/libjvm.debug");
    Jvm.output("objcopy", "--only-keep-debug", library, debug.toString());
    Jvm.output("objcopy", "--strip-all", "--remove-section=.gnu_debuglink", library);
    Jvm.output("objcopy", "--add-gnu-debuglink=" + debug, library);
    assertThat(linesOf(start(java, path, List.of()))).containsExactly(WORKS);

    Path otherBuild =
        Path.of(new Jvm(17, "G1", List.of()).program("java"))
            .resolveSibling("../lib/server/libjvm.so");
    Jvm.output("objcopy", "--only-keep-debug", otherBuild.toString(), debug.toString());
    assertThat(linesOf(start(java, path, List.of())))
        .singleElement()
        .asString()
        .startsWith("DIRECT 1000, ")
        .contains("openjdk-25-dbg");
  }
}
