package frameworks;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A JVM that runs {@code apps.UnderLoad}. All that is said of it stays in its folder. */
final class Fork implements AutoCloseable {
  private static final String JAVA = System.getProperty("java.home") + "/bin/java";

  private final Path folder;
  private final Process process;

  Fork(String application) throws IOException {
    folder = Files.createDirectories(Path.of(System.getProperty("work"), application));
    process =
        start(
            java(
                    "-Xmx256m",
                    "-XX:+UseG1GC",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-cp",
                    System.getProperty("path." + application),
                    "apps.UnderLoad",
                    application)
                .redirectErrorStream(true),
            "log");
  }

  private static ProcessBuilder java(String... arguments) {
    ProcessBuilder builder =
        new ProcessBuilder(JAVA, "-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=.");
    builder.command().addAll(List.of(arguments));
    return builder;
  }

  /** Its deadline ends a wait that is in vain. */
  private Process start(ProcessBuilder builder, String output) throws IOException {
    Process started =
        builder.directory(folder.toFile()).redirectOutput(folder.resolve(output).toFile()).start();
    CompletableFuture.delayedExecutor(5, MINUTES).execute(started::destroyForcibly);
    return started;
  }

  /** Waits for the end of a step, and gives the holder of each alert about growth until then. */
  List<String> holdersAfter(String step) throws Exception {
    while (!Files.exists(folder.resolve(step))) {
      assertThat(process.isAlive()).as("alive until '%s': %s", step, log()).isTrue();
      Thread.sleep(100);
    }
    return Files.readAllLines(folder.resolve(step));
  }

  void startLeaking() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
  }

  /** What {@code heapstats leaks PID} prints. */
  String leaks(String step) throws Exception {
    Path notes = folder.resolve(step + ".notes");
    ProcessBuilder command =
        java("-jar", System.getProperty("cli"), "leaks", Long.toString(process.pid()));
    int status = start(command.redirectError(notes.toFile()), step + ".leaks").waitFor();
    assertThat(status).as(Files.readString(notes)).isZero();
    return Files.readString(folder.resolve(step + ".leaks"));
  }

  String log() throws IOException {
    return Files.readString(folder.resolve("log"));
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
