package forks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** A scenario in a JVM of its own, under {@code -Xcheck:jni} and a deadline. */
final class Fork implements AutoCloseable {
  private static final long DEADLINE_MINUTES =
      Matrix.LONG ? 40 : Build.CHOSEN == Build.AARCH64 ? 15 : 5;
  private static final Pattern ONLY = Pattern.compile(System.getProperty("only"));

  /** What the JVM itself prints when asked to. Anything else there is a defect. */
  private static final Pattern EXPECTED_OUTPUT =
      Pattern.compile(
          "\\[?[Uu]nloading class .*|Started recording .*|Use jcmd .*|.*\\[jfr,startup"
              + " *\\].*|.*\\[(cds|aot).*|.*Posting Resource Exhausted.*|.*\\[os,thread.*|"
              + ".*LeakProfiler is currently not supported.*|");

  final Path folder;
  final Process process;

  Fork(Jvm jvm, Class<?> scenario, String... arguments) throws IOException {
    Path work = Files.createDirectories(Path.of(System.getProperty("work")));
    folder = Files.createTempDirectory(work, scenario.getSimpleName());
    List<String> command = new ArrayList<>();
    command.addAll(List.of(jvm.program("java"), "-Xcheck:jni", "-Xms384m", "-Xmx384m"));
    // Else -Xcheck:jni complains of the signals that a build in the background ignores.
    command.add("-XX:+AllowUserSignalHandlers");
    for (String flag : jvm.flags()) {
      command.add(flag.replace("classes.jsa", folder.resolve("classes.jsa").toString()));
    }
    if (jvm.flags().contains(Matrix.OWN_ARCHIVE)) {
      Jvm.output(Stream.concat(command.stream(), Stream.of("-Xshare:dump")).toArray(String[]::new));
    }
    command.add("-Dexpected.collector=" + jvm.collector());
    command.add("-Dexpected.hooks=" + jvm.hasHooks());
    command.add("-Dexpected.samples=" + jvm.hasSamples());
    command.add("-Dexpected.engine=" + jvm.engine());
    command.add("-Dexpected.all=" + jvm.engineForAll());
    command.add("-Dexpected.symbols=" + jvm.build().hasSymbols());
    command.add("-Dexpected.graph=" + jvm.graphEngine());
    command.add("-Dthorough=" + Matrix.isThorough(jvm));
    command.add("-Djni.fixture=" + jvm.build().inside(System.getProperty("jni.fixture")));
    command.add(
        "-Djava.io.tmpdir=" + jvm.build().inside(Files.createDirectory(folder.resolve("tmp"))));
    command.addAll(
        List.of("-cp", jvm.build().inside(System.getProperty("fork.path")), scenario.getName()));
    command.addAll(List.of(arguments));
    Files.writeString(folder.resolve("command"), String.join(" ", command));
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectOutput(folder.resolve("stdout").toFile())
            .redirectError(folder.resolve("stderr").toFile())
            .start();
    CompletableFuture.delayedExecutor(DEADLINE_MINUTES, TimeUnit.MINUTES).execute(this::close);
  }

  /** One test for each JVM that {@code -Ponly} lets through. */
  static Stream<DynamicTest> each(Stream<Jvm> jvms, ThrowingConsumer<Jvm> test) {
    return jvms.filter(jvm -> ONLY.matcher(jvm.toString()).find())
        .map(jvm -> dynamicTest(jvm.toString(), () -> test.accept(jvm)));
  }

  /** Runs a scenario to its end, and returns its folder. All its checks must pass. */
  static Path run(Jvm jvm, Class<?> scenario, String... arguments) throws Exception {
    try (Fork fork = new Fork(jvm, scenario, arguments)) {
      fork.awaitCleanExit();
      List<String> failures = new ArrayList<>();
      for (Path check : assertThatHasFiles(fork.folder.resolve("checks"))) {
        if (Files.size(check) > 0) {
          String failure = Files.readString(check);
          failures.add(
              check.getFileName() + ": " + failure.substring(0, Math.min(1500, failure.length())));
        }
      }
      assertThat(failures).as("failed checks in %s", fork.folder).isEmpty();
      assertThat(fork.output().lines())
          .as("output in %s", fork.folder)
          .allMatch(EXPECTED_OUTPUT.asMatchPredicate());
      return fork.folder;
    }
  }

  private static List<Path> assertThatHasFiles(Path folder) throws IOException {
    assertThat(folder).isNotEmptyDirectory();
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  /** Its deadline ends a wait that is in vain. */
  void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(process.isAlive()).as("alive in %s", folder).isTrue();
      Thread.sleep(20);
    }
  }

  void awaitCleanExit() throws Exception {
    int status = process.waitFor();
    assertThat(folder).isDirectoryNotContaining("glob:**/hs_err*");
    assertThat(status)
        .as("exit status in %s (137 is the deadline): %s", folder, read("stderr"))
        .isZero();
    assertThat(output()).as("in %s", folder).doesNotContain("WARNING");
    // Windows deletes no library that is loaded. WindowsTest shows that the next JVM does.
    if (Build.CHOSEN != Build.WINDOWS) {
      assertThat(folder.resolve("tmp")).isDirectoryNotContaining("glob:**/heapstats-*");
    }
  }

  /** Without the complaints of {@code -Xcheck:jni} about the JDK's own native code. */
  private String output() throws IOException {
    return read("stdout")
        .replace("\r\n", "\n")
        // The debugger's agent, as it starts.
        .replaceFirst("(?s)^.*Listening for transport[^\n]*", "")
        // A memory pool that has no heap left for its answer throws again, over the first error.
        .replaceAll(
            "WARNING .*exception pending\n\tat sun.management.MemoryPoolImpl.*\n(\t.*\n)*", "")
        .replaceAll("WARNING: JNI local refs: .*\n\tat sun.instrument.*\n(\t.*\n)*", "")
        // JDK 8's launcher and libraries. The native core calls no static method.
        .replaceAll("WARNING in native method: .* from CallStatic\\w+\n(\t.*\n)*", "");
  }

  String read(String file) throws IOException {
    return Files.readString(folder.resolve(file), ISO_8859_1);
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
