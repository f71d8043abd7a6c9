package forks;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import scenarios.CycleStress;
import scenarios.Cycles;
import scenarios.DeadSpace;
import scenarios.ForeignTags;
import scenarios.LateListener;
import scenarios.LateRequests;
import scenarios.PaddingLookalikes;
import scenarios.PinnedRegion;
import scenarios.SmallOldObjects;

class HookTest {
  private static final String NO_EXPLICIT = "-XX:+DisableExplicitGC";
  private static final String SECONDS = System.getProperty("seconds");

  @Tag("aarch64")
  @TestFactory
  Stream<DynamicTest> cyclesAreCountedOrRefused() {
    return Fork.each(
        Stream.concat(Matrix.FULL ? Matrix.all() : Matrix.collectors(), Matrix.serialOld()),
        jvm -> {
          Jvm hooked = jvm.logging("gc").with("-Xmn32m");
          hooked = jvm.collector().equals("ZGC") ? hooked.with("-XX:-ZProactive") : hooked;
          // On Shenandoah and JDK 8 this flag would also stop the command that the scenario
          // collects with.
          hooked =
              jvm.collector().equals("Shenandoah") || jvm.release() == 8
                  ? hooked
                  : hooked.with(NO_EXPLICIT);
          Fork.run(jvm.hasHooks() ? hooked : jvm, Cycles.class);
        });
  }

  @TestFactory
  Stream<DynamicTest> cyclesAreExactUnderLoad() {
    return Stream.of(
            underLoad(Matrix.inTurn(hooked(), 0), "GC\\(9\\)|#9: ", "-Xmn24m"),
            underLoad(
                of("CMS", 8),
                "[Cc]oncurrent mode (failure|interrupted)",
                "-Xms72m",
                "-Xmx72m",
                "-Xmn24m"),
            underLoad(
                of("G1", 25),
                // The set-up takes up to 50 collections.
                "(GC\\(|#)([5-9]\\d|\\d{3,})[):] .*overflow",
                "-Dcomb=400000",
                "-Xmn128m",
                "-XX:ConcGCThreads=1",
                "-XX:MarkStackSize=4096",
                "-XX:MarkStackSizeMax=4096",
                "-XX:+ExplicitGCInvokesConcurrent"),
            underLoad(
                of("G1", 25),
                "exhausted|Evacuation Failure",
                "-Xms58m",
                "-Xmx58m",
                "-Xmn30m",
                "-XX:G1ReservePercent=0"),
            underLoad(
                Matrix.inTurn(of("Shenandoah", 25), 0),
                "Pause Full",
                "-XX:-ExplicitGCInvokesConcurrent"),
            underLoad(
                Matrix.inTurn(of("Shenandoah", 25), 0),
                "Degenerated",
                "-Xms64m",
                "-Xmx64m",
                "-XX:+UnlockExperimentalVMOptions",
                "-XX:-ShenandoahPacing",
                "-XX:+UseCompactObjectHeaders",
                NO_EXPLICIT))
        .flatMap(tests -> tests);
  }

  private static Stream<Jvm> hooked() {
    return Stream.concat(Matrix.collectors(), Matrix.serialOld()).filter(Jvm::hasHooks);
  }

  /** That collector on that release, or on all if full. */
  private static Stream<Jvm> of(String collector, int release) {
    return Matrix.only(Matrix.collectors(), release).filter(it -> it.collector().equals(collector));
  }

  @TestFactory
  Stream<DynamicTest> deadSpaceThatACollectionLeavesIsNotRead() {
    return Fork.each(
        Matrix.inTurn(hooked().filter(jvm -> jvm.engine() == Engine.DIRECT), 1),
        jvm ->
            Fork.run(
                jvm.with(
                    "-XX:+IgnoreUnrecognizedVMOptions",
                    "-XX:-G1PeriodicGCInvokesConcurrent",
                    "-XX:MarkSweepDeadRatio=20",
                    "-XX:HeapMaximumCompactionInterval=1000"),
                DeadSpace.class));
  }

  /** These collectors are hooked where they go through the weak references. */
  @TestFactory
  Stream<DynamicTest> anotherAgentsTagsChangeNoCount() {
    return Fork.each(
        Matrix.only(hooked(), 11).filter(jvm -> jvm.collector().matches("Parallel|Serial")),
        jvm -> Fork.run(jvm, ForeignTags.class));
  }

  @TestFactory
  Stream<DynamicTest> theEndOfAnArrayIsNotTakenForPadding() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 17, 25)
            .flatMap(jvm -> Stream.of(jvm, jvm.with("-XX:MaxTenuringThreshold=0"))),
        jvm ->
            Fork.run(
                jvm.with(
                    "-Xint",
                    "-XX:ParallelGCThreads=1",
                    "-XX:-ResizePLAB",
                    "-XX:YoungPLABSize=512",
                    "-XX:OldPLABSize=512"),
                PaddingLookalikes.class));
  }

  /** The other collectors are hooked before a cycle's first pause. */
  @TestFactory
  Stream<DynamicTest> aRequestDoesNotTakeACycleWhoseFirstPauseIsOver() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 17, 25),
        jvm ->
            Fork.run(
                jvm.with("-XX:+ExplicitGCInvokesConcurrent", "-Xmn8m", "-XX:SurvivorRatio=1"),
                LateRequests.class));
  }

  /** The other collectors do not run while an array is pinned. */
  @TestFactory
  Stream<DynamicTest> aPinnedRegionIsCountedByItsMarks() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 25)
            .filter(
                jvm ->
                    jvm.collector().equals("Shenandoah")
                        || (jvm.collector().equals("G1") && jvm.release() > 21))
            .flatMap(jvm -> Stream.of(jvm, jvm.with("-XX:-ExplicitGCInvokesConcurrent"))),
        jvm -> Fork.run(jvm, PinnedRegion.class));
  }

  @TestFactory
  Stream<DynamicTest> aListenerDoesNotPutOffUnloading() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 17, 25)
            .filter(jvm -> jvm.engine() == Engine.GC_HOOK)
            // There System.gc() can return after a young cycle, with or without this library.
            .filter(jvm -> !jvm.variant().equals("Shenandoah, generational")),
        jvm -> Fork.run(jvm.withHeap(1024).with("-XX:-ZProactive"), LateListener.class));
  }

  /** The log must show that the flags had their effect. A release ignores those that it lacks. */
  private static Stream<DynamicTest> underLoad(Stream<Jvm> jvms, String logged, String... flags) {
    return Fork.each(
        jvms.map(jvm -> jvm.with("-XX:ConcGCThreads=4").with(flags)),
        jvm -> {
          Jvm busy =
              jvm.logging(jvm.collector().equals("CMS") ? "gc=debug" : "gc,gc+marking")
                  .with("-XX:+IgnoreUnrecognizedVMOptions", "-XX:ParallelGCThreads=8");
          Path folder = Fork.run(busy, CycleStress.class, SECONDS);
          assertThat(
                  Pattern.compile(logged)
                      .matcher(Files.readString(folder.resolve("gc.log")))
                      .find())
              .as("%s in %s", logged, folder)
              .isTrue();
        });
  }

  /** The other tests hold each JVM to {@link Jvm#engine()} and {@link Jvm#hasHooks()}. */
  @Test
  void theSupportTableInTheDocsIsTrue() throws Exception {
    Stream<String> rows =
        Matrix.collectors()
            .map(
                jvm ->
                    "| %d | %s | `%s` | %s | `%s` |"
                        .formatted(
                            jvm.release(),
                            jvm.variant(),
                            jvm.engine(),
                            jvm.hasHooks() ? "yes" : "no",
                            jvm.graphEngine()));
    assertThat(Files.readAllLines(Path.of(System.getProperty("docs"), "support.md")))
        .filteredOn(line -> line.matches("\\| \\d+ \\|.*"))
        .containsExactlyElementsOf(rows.toList());
  }

  @TestFactory
  Stream<DynamicTest> aMarkInThePaddingOfAChunkIsNoObject() {
    return Fork.each(
        Matrix.collectors().filter(jvm -> jvm.collector().equals("CMS") && jvm.hasHooks()),
        jvm ->
            Fork.run(
                jvm.with("-XX:-UseTLAB", "-XX:PretenureSizeThreshold=8", "-XX:TieredStopAtLevel=1"),
                SmallOldObjects.class));
  }
}
