package forks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import scenarios.Exhaustion;
import scenarios.Idle;

/** The runnable jar and the native library, given to JVMs that know nothing of them. */
class AgentTest {
  private static final Path JAR = Path.of(System.getProperty("dist"), "heapstats-cli.jar");
  private static final Path LIBRARY = JAR.resolveSibling("libheapstats.so");
  private static final Jvm PLAIN = new Jvm(17, "G1", List.of());

  private record Result(int status, String out, String err) {}

  private static Result cli(Jvm jvm, Object... arguments) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(jvm.program("java"), "-XX:TieredStopAtLevel=1", "-jar", JAR.toString()));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    Process process = new ProcessBuilder(command).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
    return new Result(process.waitFor(), out, err);
  }

  private static String succeeds(Jvm jvm, Object... arguments) throws Exception {
    Result result = cli(jvm, arguments);
    assertThat(result.status).as("%s", result).isZero();
    return result.out;
  }

  private static Fork started(Jvm jvm, String... arguments) throws Exception {
    Fork fork = new Fork(jvm, Idle.class, arguments);
    fork.await(() -> Files.exists(fork.folder.resolve("ready")));
    return fork;
  }

  private static int snapshotsIn(Path folder) {
    try {
      return Recording.read(folder).snapshots().size();
    } catch (IOException notYet) {
      return 0;
    }
  }

  private static void end(Fork fork) throws Exception {
    fork.process.getOutputStream().close();
    fork.awaitCleanExit();
  }

  /** The oldest JDK asks the newest, and the other way round. */
  @TestFactory
  Stream<DynamicTest> aRunningJvmAnswersEachCommand() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 25),
        jvm -> {
          Jvm asking = new Jvm(jvm.release() == 8 ? 25 : 8, "G1", List.of());
          try (Fork fork = started(jvm)) {
            long pid = fork.process.pid();
            Path file = fork.folder.resolve("idle.heapstats");
            Path recording = fork.folder.resolve("recording");

            assertThat(succeeds(asking, "ps", "--format", "csv"))
                .contains(pid + ",scenarios.Idle\n");
            assertThat(succeeds(asking, "snapshot", pid, "-o", file)).contains("200,000", "DIRECT");
            assertThat(HeapSnapshot.read(file).instancesOf(Idle.class)).isEqualTo(200_000);
            Path profile = fork.folder.resolve("profile.heapstats");
            Path pprof = fork.folder.resolve("profile.pb.gz");
            assertThat(succeeds(asking, "profile", pid, "-o", profile, "--pprof", pprof))
                .containsPattern("200,001 +[\\d,]+ +scenarios.Idle.HELD +scenarios.Idle");
            assertThat(HeapProfile.read(profile).holdings().get(0).instances()).isEqualTo(200_001);
            try (InputStream in = new GZIPInputStream(Files.newInputStream(pprof))) {
              assertThat(new String(in.readAllBytes(), UTF_8)).contains("inuse_space", "Idle.HELD");
            }
            assertThat(succeeds(asking, "leaks", pid)).contains("static field scenarios.Idle.HELD");
            assertThat(succeeds(asking, "doctor", pid)).containsPattern("DIRECT_ENGINE +on");
            assertThat(succeeds(asking, "watch", "--for", "2s", pid)).contains(" objects (");
            succeeds(asking, "attach", pid, "recordTo=" + recording);
            fork.await(() -> snapshotsIn(recording) > 0);
            succeeds(asking, "attach", "--stop", pid);
            assertThat(succeeds(asking, "show", recording)).contains("A recording of 1 run");
            end(fork);
            assertThat(fork.read("stderr")).doesNotContain("failure");
          }
        });
  }

  @Test
  void leaksTakesAProfileWhereNoGraphFits() throws Exception {
    try (Fork fork = started(PLAIN.with("-Dheapstats.memory.budget=8m"))) {
      Result result = cli(PLAIN, "leaks", fork.process.pid());
      assertThat(result.status).as("%s", result).isZero();
      assertThat(result.err).contains("The graph was refused", "heapstats.memory.budget");
      assertThat(result.out).contains("static field scenarios.Idle.HELD");
      end(fork);
    }
  }

  @Test
  void leaksFailsWhereNoProfileFitsEither() throws Exception {
    try (Fork fork = started(PLAIN.with("-Dheapstats.memory.budget=16k"))) {
      Result result = cli(PLAIN, "leaks", fork.process.pid());
      assertThat(result.status).as("%s", result).isEqualTo(3);
      assertThat(result.err).contains("A profile has failed too");
      assertThat(result.out).isEmpty();
      end(fork);
    }
  }

  @Test
  void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
    Process cat = new ProcessBuilder("cat").start();
    try {
      Result result = cli(PLAIN, "snapshot", cat.pid());

      assertThat(result.status).isEqualTo(3);
      assertThat(result.err).contains("is no JVM");
      assertThat(cat.isAlive()).isTrue();
    } finally {
      cat.destroy();
    }
  }

  @Test
  void aWrongOptionNamesTheRightOnesAndTheApplicationRuns() throws Exception {
    try (Fork fork = started(PLAIN.with("-javaagent:" + JAR + "=intervall=1s"))) {
      end(fork);
      assertThat(fork.read("stderr")).contains("\"intervall\"", "record.to", "interval,");
    }
  }

  /** Each reads its system properties once, and an application may set those in its main method. */
  @Test
  void anAgentWithNoServerStartsNeitherNetworkingNorSecureRandom() throws Exception {
    Jvm logged = PLAIN.with("-Xlog:class+init:classes.log");
    try (Fork fork = started(logged.with("-javaagent:" + JAR + "=record.to=recording"))) {
      fork.await(() -> snapshotsIn(fork.folder.resolve("recording")) > 0);
      end(fork);

      assertThat(fork.read("classes.log").lines().filter(line -> line.contains("Initializing")))
          .anyMatch(line -> line.contains("'io/heapstats/HeapMonitor'"))
          .noneMatch(line -> line.matches(".*'java/(net/InetAddress|security/SecureRandom)'.*"));
    }
  }

  @Test
  void twoJvmsShareAFolderAndAKillLosesNoWholeFrame(@TempDir Path folder) throws Exception {
    // The default budget would take minutes to allow so many snapshots.
    Jvm recording = PLAIN.with("-javaagent:" + JAR + "=record.to=" + folder + ",pause.budget=10%");
    int seen;
    try (Fork one = started(recording, "collect");
        Fork two = started(recording, "collect")) {
      one.await(() -> snapshotsIn(folder) > 80 && Recording.read(folder).runs().size() == 2);
      seen = snapshotsIn(folder);
      one.process.destroyForcibly().waitFor();
      two.process.destroyForcibly().waitFor();
    }

    Recording read = Recording.read(folder);
    assertThat(read.snapshots()).hasSizeGreaterThanOrEqualTo(seen);
    assertThat(succeeds(PLAIN, "check", "--min", "1m", folder)).startsWith("Nothing keeps growing");
    for (JvmInfo run : read.runs()) {
      assertThat(read.endOf(run).kind()).isEqualTo(RunEnd.Kind.ABRUPT);
      assertThat(read.only(run).snapshots())
          .allMatch(it -> it.jvm().equals(run) && it.totalBytes() > 0)
          .last()
          .satisfies(last -> assertThat(last.instancesOf(Idle.class)).isEqualTo(200_000));
    }
  }

  /** A limit on the size of files fails a write as a full disk does. */
  @Test
  void aFullDiskGivesOneWarning() throws Exception {
    try (Fork fork = started(PLAIN.with("-javaagent:" + JAR + "=record.to=recording"), "collect")) {
      Path folder = fork.folder.resolve("recording");
      fork.await(() -> snapshotsIn(folder) > 0);
      Jvm.output("prlimit", "--pid", "" + fork.process.pid(), "--fsize=20000:");
      fork.await(() -> fork.read("stderr").contains("Cannot record"));
      Thread.sleep(500);
      int before = snapshotsIn(folder);
      Jvm.output("prlimit", "--pid", "" + fork.process.pid(), "--fsize=unlimited:");
      fork.await(() -> snapshotsIn(folder) > before);
      end(fork);

      assertThat(fork.read("stderr")).containsOnlyOnce("Cannot record");
    }
  }

  @TestFactory
  Stream<DynamicTest> theNativeAgentRecordsAnExhaustion() {
    return Fork.each(
        Matrix.releases(),
        jvm -> {
          Jvm armed = jvm.with("-Xms64m", "-Xmx64m", "-agentpath:" + LIBRARY + "=recording");
          Incident incident =
              MonitorTest.lastIncident(Fork.run(armed, Exhaustion.class, "HEAP", "unaware"));

          assertThat(incident.toString()).contains("Java heap space", "Exhaustion.HOARD");
          assertThat(incident.snapshot().orElseThrow().engine()).isEqualTo(Engine.DIRECT);
        });
  }

  @Test
  void theNativeAgentCanBeAttached() throws Exception {
    try (Fork fork = started(PLAIN)) {
      String pid = "" + fork.process.pid();
      assertThat(
              Jvm.output(
                  PLAIN.program("jcmd"), pid, "JVMTI.agent_load", LIBRARY.toString(), "recording"))
          .contains("return code: 0");
      end(fork);

      assertThat(Recording.read(fork.folder.resolve("recording")).incidents()).isEmpty();
    }
  }
}
