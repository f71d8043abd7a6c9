package forks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.heapstats.Recording;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line, on JVMs that {@code unshare} has given a {@code /tmp} of their own. */
class PrivateTmpTest {
  private static final long DEADLINE_MINUTES = 5;
  private static final boolean IS_ROOT = System.getProperty("user.name").equals("root");
  private static final String OWN_PIDS = "--pid --fork --kill-child --mount-proc";

  /** The JDK and the application move along, as the checkout itself may be below /tmp. */
  private static final String ENTER =
      "mount --bind \"$1\" jdk && chmod 1777 . && chmod a+r app.jar && mount --rbind . /tmp"
          + " && cd /tmp && exec $2 jdk/bin/java -Xmx96m -cp app.jar scenarios.Idle";

  /** The JVM cannot see this folder. */
  @TempDir Path outside;

  private Path tmp;
  private Process unshare;
  private long pid;

  private static Jvm jdk(int release) {
    return new Jvm(release, "G1", List.of());
  }

  private void start(int release, String namespaces, String asUser) throws Exception {
    Path work = Files.createDirectories(Path.of(System.getProperty("work")));
    tmp = Files.createTempDirectory(work, "PrivateTmp");
    Files.createDirectory(tmp.resolve("jdk"));
    Files.copy(Path.of(System.getProperty("scenarios.jar")), tmp.resolve("app.jar"));
    Files.copy(
        Path.of(System.getProperty("dist"), "heapstats-cli.jar"), outside.resolve("cli.jar"));
    String flags = "unshare --mount " + (IS_ROOT ? "" : "--map-root-user ") + namespaces;
    List<String> command = new ArrayList<>(List.of(flags.split(" +")));
    Path home = Path.of(jdk(release).program("java")).getParent().getParent();
    command.addAll(List.of("sh", "-c", ENTER, "sh", home.toString(), asUser));
    unshare =
        new ProcessBuilder(command)
            .directory(tmp.toFile())
            .redirectErrorStream(true)
            .redirectOutput(tmp.resolve("output").toFile())
            .start();
    CompletableFuture.delayedExecutor(DEADLINE_MINUTES, TimeUnit.MINUTES).execute(this::kill);
    until(() -> Files.exists(tmp.resolve("ready")));
    pid = unshare.children().findAny().orElse(unshare.toHandle()).pid();
  }

  @AfterEach
  void kill() {
    if (unshare != null) {
      unshare.destroyForcibly();
    }
  }

  private String output() throws IOException {
    return Files.readString(tmp.resolve("output"));
  }

  private void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      assertThat(unshare.isAlive()).as("alive in %s: %s", tmp, output()).isTrue();
      Thread.sleep(20);
    }
  }

  private Process cli(int release, Object... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(jdk(release).program("java"), "-jar", "cli.jar"));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    return new ProcessBuilder(command)
        .directory(outside.toFile())
        .redirectErrorStream(true)
        .start();
  }

  private String succeeds(int release, Object... arguments) throws Exception {
    Process process = cli(release, arguments);
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  private Process watching(int release) throws IOException {
    Process watch = cli(release, "watch", pid);
    BufferedReader lines = watch.inputReader();
    assertThat(lines.lines().anyMatch(line -> line.contains(" objects ("))).isTrue();
    return watch;
  }

  /** The JVM itself removes the native library's folder as it exits. */
  private void endAndFindNothingLeft() throws Exception {
    unshare.getOutputStream().close();
    assertThat(unshare.waitFor()).as(output()).isZero();
    assertThat(output()).doesNotContain("heapstats:", "Full thread dump");
    assertThat(tmp).isDirectoryNotContaining("glob:**/{heapstats-*,.attach_pid*}");
    assertThat(Path.of("/tmp")).isDirectoryNotContaining("glob:**/.java_pid" + pid);
  }

  private boolean hasRecorded() {
    try {
      return !Recording.read(tmp.resolve("recording")).snapshots().isEmpty();
    } catch (IOException notYet) {
      return false;
    }
  }

  @Test
  void aJvmInAContainerAnswersEachCommand() throws Exception {
    start(25, OWN_PIDS, "");

    // The native library is first read from a copy of the jar that has been deleted.
    succeeds(17, "attach", "--stop", pid);
    assertThat(succeeds(17, "snapshot", pid, "-o", "idle.heapstats")).contains("200,000", "DIRECT");
    assertThat(outside.resolve("idle.heapstats")).isNotEmptyFile();
    assertThat(succeeds(25, "leaks", pid)).contains("static field scenarios.Idle.HELD");
    assertThat(succeeds(8, "doctor", pid)).containsPattern("DIRECT_ENGINE +on");
    succeeds(17, "attach", pid, "record.to=/tmp/recording");
    until(this::hasRecorded);
    succeeds(17, "attach", "--stop", pid);

    assertThat(Jvm.output("ls", "-l", "/proc/" + pid + "/fd"))
        .containsOnlyOnce("heapstats-agent-1.jar (deleted)");
    endAndFindNothingLeft();
  }

  /** The attach API of JDK 8 knows nothing of namespaces. */
  @Test
  void jdk8ReachesAServiceAndAWatchEndsWithIt() throws Exception {
    start(8, "", "");

    // One command was killed and has left its link, and two more come at once.
    Files.createSymbolicLink(Path.of("/tmp/.java_pid" + pid), outside.resolve("gone/socket"));
    Process other = cli(8, "snapshot", pid);
    assertThat(succeeds(8, "snapshot", pid)).contains("200,000", "DIRECT");
    assertThat(other.waitFor()).isZero();
    Process watch = watching(8);
    unshare.getOutputStream().close();

    assertThat(watch.waitFor()).isZero();
    endAndFindNothingLeft();
  }

  @Test
  void rootAsksAnotherUsersJvmAndIsInterrupted() throws Exception {
    assumeTrue(IS_ROOT, "Only root can start a JVM as another user.");
    start(17, OWN_PIDS, "setpriv --reuid 65534 --regid 65534 --clear-groups");
    Path precious = Files.writeString(outside.resolve("precious"), "as it was");
    Path link = Files.createSymbolicLink(tmp.resolve("heapstats-agent-1.jar"), precious);

    assertThat(succeeds(17, "snapshot", pid)).contains("200,000", "DIRECT");
    assertThat(precious).hasContent("as it was");
    Files.delete(link);
    Process watch = watching(17);
    watch.toHandle().destroy();
    watch.waitFor();
    String[] threads = {jdk(17).program("jcmd"), "" + pid, "Thread.print"};
    until(() -> !Jvm.output(threads).contains("heapstats-watch"));

    endAndFindNothingLeft();
  }
}
