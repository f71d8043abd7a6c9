package forks;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import scenarios.Counts;
import scenarios.CriticalSections;
import scenarios.DeadObjects;
import scenarios.FailedEvacuation;
import scenarios.FleetingArrays;
import scenarios.FullHeap;
import scenarios.JarCopies;
import scenarios.NativeMemory;
import scenarios.NewVirtualThreads;
import scenarios.Stress;
import scenarios.StubFrames;

class SnapshotTest {
  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> countsAreExact() {
    // So that no soft reference is cleared for its age.
    return Fork.each(
        Stream.concat(Matrix.collectors(), Matrix.inTurn(Matrix.all(), 2)).distinct(),
        jvm -> Fork.run(jvm.with("-XX:SoftRefLRUPolicyMSPerMB=1000000"), Counts.class));
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> snapshotsSurviveChurnAndAnExit() {
    Stream<Jvm> concurrent =
        Matrix.releases().map(jvm -> jvm.with("-XX:+ExplicitGCInvokesConcurrent"));
    return Fork.each(
        Matrix.inTurn(Stream.concat(Matrix.collectors(), concurrent), 0),
        jvm -> {
          boolean isFast = jvm.engine() == Engine.DIRECT;
          boolean isUsual = jvm.release() == 17 && jvm.flags().equals(List.of("-XX:+UseG1GC"));
          int few = !isFast ? 12 : !isUsual ? 60 : Matrix.FULL ? 1000 : 250;
          int snapshots = Matrix.LONG ? (isFast ? 5000 : 1000) : few;
          Fork.run(jvm.with("-Xmn24m", "-Dheapstats.threads=4"), Stress.class, "" + snapshots);
        });
  }

  @TestFactory
  Stream<DynamicTest> deadObjectsOfUnloadedClassesAreSurvived() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 8, 11)
            .filter(jvm -> jvm.collector().matches("G1|CMS"))
            .map(
                jvm -> jvm.collector().equals("CMS") ? jvm.with("-XX:-CMSPrecleaningEnabled") : jvm)
            .map(jvm -> jvm.with("-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0")),
        jvm -> {
          for (Engine engine : EnumSet.of(jvm.engineForAll(), Engine.PORTABLE)) {
            Fork.run(jvm, DeadObjects.class, engine.name());
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> objectsThatCouldNotBeEvacuatedAreCountedOnce() {
    return Fork.each(
        Matrix.releases(),
        jvm -> {
          Jvm tight =
              jvm.withHeap(128)
                  .with(
                      "-Xmn70m",
                      "-XX:G1ReservePercent=0",
                      "-XX:InitiatingHeapOccupancyPercent=100",
                      jvm.release() == 8 ? "-Xloggc:gc.log" : "-Xlog:gc:gc.log");
          if (jvm.release() > 8) {
            tight = tight.with("-XX:-G1UseAdaptiveIHOP");
          }
          if (jvm.release() == 17) {
            tight = tight.with("-XX:+UnlockDiagnosticVMOptions", "-XX:-G1UsePreventiveGC");
          }
          Path folder = Fork.run(tight, FailedEvacuation.class);
          assertThat(folder.resolve("gc.log"))
              .content()
              .containsPattern("exhausted|Evacuation Failure|\\(young\\)--");
        });
  }

  @TestFactory
  Stream<DynamicTest> anArrayClassThatGoesRightAfterThePauseIsNamed() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 8, 25).filter(jvm -> jvm.collector().equals("Serial")),
        jvm -> Fork.run(jvm, FleetingArrays.class));
  }

  /** JDK 21's ZGC is where a stub is both shown and given to the collector's barrier. */
  @TestFactory
  Stream<DynamicTest> threadsInStubsAreSurvived() {
    return Fork.each(
        Matrix.only(Matrix.collectors(), 21)
            .filter(jvm -> Matrix.FULL || jvm.collector().equals("ZGC")),
        jvm -> Fork.run(jvm.with("-Xbatch", "-XX:TieredStopAtLevel=1"), StubFrames.class));
  }

  /** Compiled code has no safepoint in that constructor. */
  @TestFactory
  Stream<DynamicTest> aVirtualThreadInItsConstructorIsSurvived() {
    return Fork.each(
        Matrix.releases().filter(jvm -> jvm.release() >= 21),
        jvm -> Fork.run(jvm.with("-Xint", "-Dheapstats.engine=portable"), NewVirtualThreads.class));
  }

  @TestFactory
  Stream<DynamicTest> aYoungCollectionDoesNotPassForAFullOne() {
    return Fork.each(
        Matrix.collectors().filter(jvm -> Matrix.FULL || jvm.release() <= 17),
        jvm -> Fork.run(jvm, CriticalSections.class));
  }

  @TestFactory
  Stream<DynamicTest> aFullHeapIsSurvived() {
    return Fork.each(
        Matrix.inTurn(Matrix.collectors(), 2), jvm -> Fork.run(jvm.withHeap(64), FullHeap.class));
  }

  @TestFactory
  Stream<DynamicTest> nativeMemoryIsFlat() {
    // The optimizing compiler's arenas would hide a leak.
    String classes = Matrix.LONG ? "1000000" : "100000";
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 25),
        jvm -> Fork.run(jvm.with("-XX:TieredStopAtLevel=1"), NativeMemory.class, classes));
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> copiesOfTheJarShareOneCore() {
    // A compilation in the background holds its method's class.
    return Fork.each(Matrix.releases(), jvm -> Fork.run(jvm.with("-Xbatch"), JarCopies.class));
  }
}
