package forks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.HeapSnapshot;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import java.io.IOException;
import java.io.InputStream;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import scenarios.FirstUse;
import scenarios.Idle;

/** What only Windows does differently: its files, its locks and its way to attach. */
@Tag("windows")
class WindowsTest {
  /** JDK 21 needs a function for its sockets that Wine 8 lacks. */
  private static final Jvm JDK = new Jvm(17, "G1", List.of());

  private static final String CLI =
      Build.WINDOWS.inside(Path.of(System.getProperty("dist"), "heapstats-cli.jar"));

  @TempDir Path folder;

  private static String cli(String... arguments) {
    List<String> command = new ArrayList<>(List.of(JDK.program("java"), "-jar", CLI));
    command.addAll(List.of(arguments));
    return Jvm.output(command.toArray(String[]::new));
  }

  private Process firstUse(String... arguments) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            JDK.program("java"),
            "-Djava.io.tmpdir=" + Build.WINDOWS.inside(folder),
            "-cp",
            Build.WINDOWS.inside(System.getProperty("fork.path")),
            FirstUse.class.getName());
    builder.command().addAll(List.of(arguments));
    Process process = builder.start();
    assertThat(process.inputReader(UTF_8).readLine()).startsWith("DIRECT 1000, ");
    return process;
  }

  private List<Path> left() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }

  @Test
  void theNextJvmRemovesTheLibraryOfOneThatHasEndedAndNoOther() throws Exception {
    Process alive = firstUse("waits");
    try {
      List<Path> inUse = left();
      firstUse().waitFor();
      List<Path> earlier = left();
      assertThat(earlier).hasSize(2);
      for (Path left : earlier) {
        Files.setLastModifiedTime(left, FileTime.fromMillis(0));
      }
      firstUse().waitFor();

      assertThat(left()).hasSize(2).filteredOn(earlier::contains).isEqualTo(inUse);
      assertThat(inUse.get(0).resolve("heapstats.dll")).exists();
    } finally {
      alive.destroyForcibly().waitFor();
    }
  }

  @Test
  void aRunningJvmAnswersTheCommandLineAndServesThePage() throws Exception {
    try (Fork fork = new Fork(JDK, Idle.class)) {
      fork.await(() -> Files.exists(fork.folder.resolve("ready")));
      Matcher listed = Pattern.compile("(\\d+),scenarios.Idle").matcher(cli("ps", "--format=csv"));
      assertThat(listed.find()).isTrue();
      String pid = listed.group(1);
      Path file = folder.resolve("idle.heapstats");
      Path recording = folder.resolve("recording");

      assertThat(cli("snapshot", pid, "-o", Build.WINDOWS.inside(file))).contains("DIRECT");
      assertThat(HeapSnapshot.read(file).instancesOf(Idle.class)).isEqualTo(200_000);
      assertThat(cli("leaks", pid)).contains("static field scenarios.Idle.HELD");
      assertThat(cli("watch", "--for", "2s", pid)).contains(" objects (");
      String graph = Build.WINDOWS.inside(folder.resolve("idle.heapgraph"));
      cli("graph", pid, "-o", graph);
      assertThat(cli("leaks", graph)).contains("static field scenarios.Idle.HELD");

      int port = freePort();
      cli("attach", pid, "record.to=" + Build.WINDOWS.inside(recording), "web.port=" + port);
      assertThat(get(port, "")).contains("<html");
      fork.await(() -> !Recording.read(recording).snapshots().isEmpty());
      assertThat(cli("show", Build.WINDOWS.inside(recording))).containsIgnoringCase("running");
      fork.process.getOutputStream().close();
      fork.awaitCleanExit();

      Recording read = Recording.read(recording);
      assertThat(read.snapshots().get(0).instancesOf(Idle.class)).isEqualTo(200_000);
      assertThat(read.endOf(read.runs().get(0)).kind()).isEqualTo(RunEnd.Kind.CLEAN);
    }
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0)) {
      return socket.getLocalPort();
    }
  }

  private static String get(int port, String path) throws IOException {
    try (InputStream in =
        URI.create("http://127.0.0.1:" + port + "/" + path).toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
