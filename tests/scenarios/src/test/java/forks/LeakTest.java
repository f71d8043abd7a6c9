package forks;

import io.heapstats.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import scenarios.DyingGraphs;
import scenarios.Graphs;
import scenarios.Growth;
import scenarios.HiddenHolders;
import scenarios.Holders;
import scenarios.LoaderLeaks;
import scenarios.Piles;
import scenarios.Several;
import scenarios.Steady;
import scenarios.Unshared;

class LeakTest {
  /** So that no soft reference is cleared for its age. */
  private static final String KEEP_SOFT = "-XX:SoftRefLRUPolicyMSPerMB=1000000";

  private static final String PORTABLE = "-Dheapstats.engine=portable";

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> tracesAndSizesAreRight() {
    // Under an emulator, JVMTI's trace of the long chain takes longer than a pause may.
    Stream<Jvm> portable =
        Matrix.only(Matrix.releases(), 8, 25)
            .filter(jvm -> jvm.build() != Build.AARCH64)
            .map(jvm -> jvm.with(PORTABLE));
    return Fork.each(
        Stream.of(
                Matrix.inTurn(Matrix.collectors(), 1),
                Matrix.inTurn(Matrix.only(Matrix.all(), 25), 0),
                portable)
            .flatMap(jvms -> jvms)
            .distinct(),
        jvm ->
            Fork.run(
                jvm.with(KEEP_SOFT),
                Several.class,
                Holders.class.getName(),
                Graphs.class.getName()));
  }

  @TestFactory
  Stream<DynamicTest> theFirstSuspectIsWhereMemoryPilesUp() {
    Stream<Jvm> portable =
        Matrix.releases().filter(jvm -> Matrix.FULL).map(jvm -> jvm.with(PORTABLE));
    return Fork.each(
        Stream.concat(Matrix.only(Matrix.releases(), 8, 25), portable),
        jvm -> Fork.run(jvm.with(KEEP_SOFT), Piles.class));
  }

  @TestFactory
  Stream<DynamicTest> portableGraphsSurviveChurn() {
    return Fork.each(
        Matrix.inTurn(
            Matrix.collectors().filter(jvm -> Matrix.FULL || jvm.engine() == Engine.PORTABLE), 0),
        jvm -> Fork.run(jvm.with(PORTABLE), DyingGraphs.class));
  }

  @TestFactory
  Stream<DynamicTest> noAssertionPassesOnWhatThePortableEngineCannotSee() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 8, 25).map(jvm -> jvm.with(PORTABLE, KEEP_SOFT)),
        jvm -> Fork.run(jvm, HiddenHolders.class));
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> loaderLeaksAreNamed() {
    return Fork.each(Matrix.releases(), jvm -> Fork.run(jvm, LoaderLeaks.class));
  }

  @TestFactory
  Stream<DynamicTest> retainedSizesEqualJols() {
    return Fork.each(Matrix.releases(), jvm -> Fork.run(jvm, Unshared.class));
  }

  @TestFactory
  Stream<DynamicTest> whatIsMendedNeverFails() {
    Stream<Jvm> jvms =
        Matrix.only(Matrix.collectors(), 8, 25)
            .filter(jvm -> List.of(8, 17, 25).contains(jvm.release()))
            .filter(jvm -> Matrix.FULL || !jvm.collector().matches("Parallel|Serial"))
            .flatMap(
                jvm ->
                    Stream.of(
                        jvm.with("-XX:+DisableExplicitGC"),
                        jvm.with("-XX:+ExplicitGCInvokesConcurrent")));
    return Fork.each(
        Matrix.inTurn(jvms, 0), jvm -> Fork.run(jvm, Steady.class, Matrix.LONG ? "1000" : "20"));
  }

  /** Shenandoah then runs no collection on request, and often one of its own meanwhile. */
  @TestFactory
  Stream<DynamicTest> aChanceCycleDoesNotPassForARequestedOne() {
    return Fork.each(
        Matrix.collectors().filter(jvm -> jvm.variant().equals("Shenandoah, generational")),
        jvm ->
            Fork.run(
                jvm.with(
                    "-XX:+DisableExplicitGC",
                    "-XX:+UnlockExperimentalVMOptions",
                    "-XX:ShenandoahGuaranteedYoungGCInterval=150"),
                Steady.class,
                "20"));
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> growthIsToldFromSteadyLoad() {
    return Fork.each(Matrix.only(Matrix.releases(), 8, 17, 25), jvm -> Fork.run(jvm, Growth.class));
  }
}
