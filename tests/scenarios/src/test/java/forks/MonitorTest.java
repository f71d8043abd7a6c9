package forks;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import io.heapstats.Incident;
import io.heapstats.Recording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import scenarios.Calm;
import scenarios.Creep;
import scenarios.Exhaustion;
import scenarios.Leaps;
import scenarios.OutsideOwners;
import scenarios.RemappedHeap;
import scenarios.RisingFigures;
import scenarios.Scripts;
import scenarios.Watches;

class MonitorTest {
  /** Unless full, it does without the optimizing compiler, which takes a third of the time. */
  private static Jvm monitored(Jvm jvm) {
    return jvm.with("-Xms192m", "-Xmx192m", "-XX:TieredStopAtLevel=" + (Matrix.FULL ? 4 : 1));
  }

  /** The array alone grows by the clock, and an emulated monitor would see that as one step. */
  private static Jvm paced(Jvm jvm, Creep.Kind kind) {
    boolean isOutrun = kind == Creep.Kind.ARRAY && jvm.build() == Build.AARCH64;
    return isOutrun ? jvm.with("-Dticks=30000") : jvm;
  }

  /** Unless long, the kinds take turns on the JVMs that have the fast engines. */
  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> eachLeakIsNamedInTime() {
    List<Jvm> jvms = Matrix.forLeaks();
    List<Creep.Kind> kinds = List.of(Creep.Kind.values());
    return kinds.stream()
        .flatMap(
            kind -> {
              Jvm one = jvms.get((3 * kinds.indexOf(kind) + 6) % jvms.size());
              return Fork.each(
                  (Matrix.LONG ? jvms.stream() : Stream.of(one))
                      .map(jvm -> monitored(jvm).with("-Dkind=" + kind)),
                  jvm -> Fork.run(paced(jvm, kind), Creep.class, kind.name()));
            });
  }

  @TestFactory
  Stream<DynamicTest> whatIsNoLeakRaisesNoAlert() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 25),
        jvm -> Fork.run(jvm, Calm.class, Matrix.LONG ? "1800" : "15"));
  }

  @TestFactory
  Stream<DynamicTest> otherAlertsAndFigures() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 25),
        jvm -> Fork.run(jvm.with("-XX:NativeMemoryTracking=summary"), Watches.class));
  }

  /** Unless long, the doubling array among the kinds of leak stands for it. */
  @TestFactory
  Stream<DynamicTest> anArrayThatRestsBeforeItsLastDoublingIsNamed() {
    Jvm jvm = new Jvm(17, "Serial", List.of()).with("-Xms224m", "-Xmx224m", "-Xmn30m");
    return Fork.each(
        Matrix.LONG ? Stream.of(jvm) : Stream.empty(), it -> Fork.run(it, Leaps.class));
  }

  @Test
  void figuresThatRiseAreNamed() throws Exception {
    Fork.run(new Jvm(17, "G1", List.of()), RisingFigures.class);
  }

  @TestFactory
  Stream<DynamicTest> theOwnersOfMemoryOutsideTheHeapAreNamed() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 21),
        jvm -> {
          Fork.run(jvm.withHeap(2048), OutsideOwners.class, "buffers");
          Fork.run(jvm.withHeap(2048), OutsideOwners.class, "deflaters");
        });
  }

  @TestFactory
  Stream<DynamicTest> aHeapAtSeveralAddressesIsNoNativeMemory() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 17).filter(jvm -> jvm.collector().equals("ZGC")),
        jvm -> Fork.run(jvm, RemappedHeap.class));
  }

  @Test
  void aScriptEnginesLeakIsOneEpisode() throws Exception {
    Fork.run(new Jvm(17, "G1", List.of("-XX:TieredStopAtLevel=1")).withHeap(128), Scripts.class);
  }

  static Incident lastIncident(Path folder) throws IOException {
    Recording recording = Recording.read(folder.resolve("recording"));
    assertThat(recording.warnings()).isEmpty();
    assertThat(recording.incidents()).as("in %s", folder).isNotEmpty();
    return recording.incidents().stream()
        .max(
            Comparator.comparing((Incident it) -> !it.isProvisional())
                .thenComparing(Incident::time))
        .orElseThrow();
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> aFullHeapLeavesAnIncident() {
    return Fork.each(
        Matrix.inTurn(Matrix.collectors(), 1),
        jvm -> {
          Jvm small = jvm.withHeap(96).with("-Ddb.password=hunter2");
          Path folder = Fork.run(small, Exhaustion.class, "HEAP");
          Incident incident = lastIncident(folder);
          long hoarded = Long.parseLong(Files.readString(folder.resolve("hoarded")).strip());

          assertThat(incident.isProvisional()).as("%s", incident).isFalse();
          assertThat(incident.kind()).isEqualTo(Incident.Kind.HEAP);
          // The monitor's thread may be the first to run out.
          assertThat(incident.snapshot().orElseThrow().instancesOf("scenarios.Exhaustion$Block"))
              .isBetween(hoarded / 2, hoarded + 1);
          assertThat(incident.snapshot().orElseThrow().engine()).isEqualTo(jvm.engine());
          assertThat(incident.toString())
              .contains(
                  "Exhaustion.HOARD", "at scenarios.Exhaustion.exhaust", "-Xmx", "-Ddb.password")
              .doesNotContain("hunter2");
        });
  }

  @TestFactory
  Stream<DynamicTest> otherExhaustionsLeaveOneToo() {
    return Fork.each(
        Matrix.releases(),
        jvm -> {
          for (Incident.Kind kind : List.of(Incident.Kind.METASPACE, Incident.Kind.THREADS)) {
            Jvm tight = jvm.with("-XX:MaxMetaspaceSize=24m");
            Incident incident = lastIncident(Fork.run(tight, Exhaustion.class, kind.name()));

            assertThat(incident.kind()).isEqualTo(kind);
            assertThat(incident.description()).doesNotContain("array size");
            assertThat(incident.isProvisional()).isFalse();
            assertThat(incident.gaps()).isEmpty();
          }
        });
  }

  /** A container's kill gives no later chance, so one is written before the end. */
  @TestFactory
  Stream<DynamicTest> aHeapThatFillsSlowlyLeavesAProvisionalOne() {
    return Fork.each(
        Matrix.FULL
            ? Matrix.collectors().map(MonitorTest::monitored)
            : Matrix.only(Matrix.releases(), 8, 25),
        jvm -> {
          // A portable graph is expected to pass the default limit, and needs time to end.
          assertLeavesAProvisionalOne(
              jvm.graphEngine() == Engine.PORTABLE
                  ? jvm.withHeap(192).with("-Dheapstats.pause.limit=10s")
                  : jvm.withHeap(64));
        });
  }

  @Test
  void growthThatHadItsAlertEarlyLeavesOneWhenItBecomesDangerous() throws Exception {
    List<String> flags = List.of("-Dheapstats.growth.period=1s", "-Dheapstats.heap.threshold=100%");
    assertLeavesAProvisionalOne(new Jvm(17, "G1", flags).withHeap(192));
  }

  private static void assertLeavesAProvisionalOne(Jvm jvm) throws Exception {
    Jvm exiting = jvm.with("-XX:+ExitOnOutOfMemoryError");
    try (Fork fork = new Fork(exiting, Exhaustion.class, "SLOW_HEAP")) {
      assertThat(fork.process.waitFor()).as("in %s", fork.folder).isEqualTo(3);

      assertThat(Recording.read(fork.folder.resolve("recording")).incidents())
          .as("in %s", fork.folder)
          .filteredOn(Incident::isProvisional)
          .anyMatch(incident -> incident.toString().contains("Exhaustion.HOARD"));
    }
  }
}
