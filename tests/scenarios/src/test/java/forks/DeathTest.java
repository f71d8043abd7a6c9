package forks;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.HeapGraph;
import io.heapstats.Incident;
import io.heapstats.Recording;
import io.heapstats.RunEnd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scenarios.Death;
import scenarios.Death.Way;
import scenarios.Exhaustion;

/**
 * A JVM that dies of an {@code OutOfMemoryError} leaves its incident, and dies as it was told to.
 */
class DeathTest {
  private static final Path DIST = Path.of(System.getProperty("dist"));
  private static final String EXIT = "-XX:+ExitOnOutOfMemoryError";
  private static final String AGENT =
      "-agentpath:" + DIST.resolve("libheapstats.so") + "=recording";
  private static final Jvm PLAIN = new Jvm(17, "G1", List.of("-XX:+UseG1GC"));

  private static Fork died(Jvm jvm, Way way, int status) throws Exception {
    String[] arguments =
        jvm.flags().contains(AGENT)
            ? new String[] {way.name(), "unaware"}
            : new String[] {way.name()};
    Fork fork = new Fork(jvm.withHeap(64), Death.class, arguments);
    assertThat(fork.process.waitFor()).as("in %s", fork.folder).isEqualTo(status);
    return fork;
  }

  private static RunEnd.Kind endIn(Path folder) throws IOException {
    Recording recording = Recording.read(folder.resolve("recording"));
    return recording.endOf(recording.runs().get(0)).kind();
  }

  private static void assertNamesTheHolder(Fork fork) throws IOException {
    Incident incident = MonitorTest.lastIncident(fork.folder);
    assertThat(incident.isProvisional()).as("in %s", fork.folder).isFalse();
    assertThat(incident.suspects().toString()).as("%s", incident).contains("scenarios.Death.HOARD");
    assertThat(endIn(fork.folder)).as("in %s", fork.folder).isEqualTo(RunEnd.Kind.EXHAUSTION);
  }

  private static void assertExitsAfterItsIncident(Jvm jvm, Way way) throws Exception {
    Fork fork = died(jvm.with(EXIT), way, 3);
    assertNamesTheHolder(fork);
    assertThat(fork.read("stdout"))
        .containsOnlyOnce("Terminating due to java.lang.OutOfMemoryError: ");
  }

  /** Unless full, the two ways and the two kinds of writer take turns on the JVMs. */
  @TestFactory
  Stream<DynamicTest> underTheExitFlagTheHolderIsNamed() {
    List<Jvm> jvms = Matrix.collectors().toList();
    return Stream.of(0, 1, 2, 3)
        .flatMap(
            turn ->
                Fork.each(
                    jvms.stream()
                        .filter(jvm -> Matrix.FULL || jvms.indexOf(jvm) % 4 == turn)
                        .map(jvm -> jvm.with("-Dslow=" + (turn % 2 == 1)))
                        .map(jvm -> turn < 2 ? jvm : jvm.with(AGENT)),
                    jvm ->
                        assertExitsAfterItsIncident(jvm, turn % 2 == 1 ? Way.SLOW : Way.SUDDEN)));
  }

  /** Without the hooks the library takes the flag over, as it does on a JVM with no symbols. */
  @ParameterizedTest
  @CsvSource({
    "ON_MANY_THREADS, true",
    "AMID_SNAPSHOTS, true",
    "AMID_SNAPSHOTS, false",
    "HUGE_ARRAY, true",
    "TOO_LONG_ARRAY, true",
    "ON_MANY_THREADS, false",
    "TOO_LONG_ARRAY, false"
  })
  void soItIsInOtherWays(Way way, boolean hooks) throws Exception {
    assertExitsAfterItsIncident(PLAIN.with("-Dheapstats.hooks=" + hooks), way);
  }

  @TestFactory
  Stream<DynamicTest> theJvmStillDumpsRunsItsCommandAndCrashes() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 25),
        jvm -> {
          Jvm told =
              jvm.with(
                  "-XX:+HeapDumpOnOutOfMemoryError",
                  "-XX:OnOutOfMemoryError=echo once >> ran",
                  "-XX:+CrashOnOutOfMemoryError");
          Fork fork = died(told, Way.HUGE_ARRAY, 134);
          assertNamesTheHolder(fork);
          assertThat(MonitorTest.lastIncident(fork.folder).threads().get(0).name())
              .isEqualTo("main");
          assertThat(fork.folder.resolve("ran")).hasContent("once");
          assertThat(fork.folder.resolve("java_pid" + fork.process.pid() + ".hprof"))
              .isNotEmptyFile();
          assertThat(fork.read("hs_err_pid" + fork.process.pid() + ".log"))
              .contains("OutOfMemory encountered: Java heap space");
        });
  }

  @ParameterizedTest
  @CsvSource({"256m, true", "64k, false"})
  void anIncidentHasItsGraphIfThatFitsTheLimit(String limit, boolean fits) throws Exception {
    Jvm jvm =
        PLAIN.with(EXIT, "-Dheapstats.record.graph=true", "-Dheapstats.record.limit=" + limit);
    Path folder = died(jvm, Way.SUDDEN, 3).folder;
    Incident incident = MonitorTest.lastIncident(folder);
    Path recording = folder.resolve("recording");
    if (fits) {
      try (HeapGraph graph =
          HeapGraph.read(recording.resolve(incident.graphFile().orElseThrow()))) {
        assertThat(graph.suspects().get(0).trace().field()).hasValue("scenarios.Death.HOARD");
      }
    } else {
      assertThat(incident.gaps().toString()).contains("heapstats.record.limit");
      assertThat(recording).isDirectoryNotContaining("glob:**.heapgraph*");
    }
  }

  @Test
  void aCommandThatKillsComesAfterTheIncident() throws Exception {
    assertNamesTheHolder(died(PLAIN.with("-XX:OnOutOfMemoryError=kill -9 %p"), Way.SUDDEN, 137));
  }

  @Test
  void anErrorThatEndsMainIsAnExhaustionToo() throws Exception {
    assertNamesTheHolder(died(PLAIN, Way.HUGE_ARRAY, 1));
  }

  @Test
  void anErrorThatIsSurvivedIsNone() throws Exception {
    Jvm jvm = PLAIN.withHeap(64).with("-XX:OnOutOfMemoryError=true");
    try (Fork fork = new Fork(jvm, Exhaustion.class, "HEAP")) {
      fork.awaitCleanExit();
      assertThat(MonitorTest.lastIncident(fork.folder).isProvisional()).isFalse();
      assertThat(endIn(fork.folder)).isEqualTo(RunEnd.Kind.CLEAN);
    }
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aClosedMonitorLeavesTheFlagToTheJvm(boolean hooks) throws Exception {
    Fork fork = died(PLAIN.with(EXIT, "-Dheapstats.hooks=" + hooks), Way.AFTER_CLOSING, 3);
    assertThat(Recording.read(fork.folder.resolve("recording")).incidents()).isEmpty();
    assertThat(endIn(fork.folder)).isEqualTo(RunEnd.Kind.CLEAN);
  }

  @Test
  void anIncidentThatCannotBeWrittenIsNotClaimed(@TempDir Path folder) throws Exception {
    Path blocked = Files.createFile(folder.resolve("file")).resolve("recording");
    Jvm jvm =
        PLAIN
            .withHeap(64)
            .with(
                EXIT, "-javaagent:" + DIST.resolve("heapstats-cli.jar") + "=record.to=" + blocked);
    try (Fork fork = new Fork(jvm, Death.class, "HUGE_ARRAY", "unaware")) {
      assertThat(fork.process.waitFor()).isEqualTo(3);
      assertThat(fork.read("stderr"))
          .contains("could not be recorded")
          .doesNotContain("has been added");
    }
  }
}
