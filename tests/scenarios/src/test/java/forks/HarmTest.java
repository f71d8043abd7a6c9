package forks;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import scenarios.BesideAMonitor;
import scenarios.CrowdedHeap;
import scenarios.DeferredRequests;
import scenarios.NativeThreads;
import scenarios.Recovery;
import scenarios.SoftCache;
import scenarios.StarvedServer;
import scenarios.TightLimits;
import scenarios.Unburdened;

/** A monitor does the application no harm, and says when it cannot look. */
class HarmTest {
  /** Of {@code jvms}, those with one of these names, such as "17 G1", unless full. */
  private static Stream<Jvm> some(Stream<Jvm> jvms, String... names) {
    return jvms.filter(
        jvm -> Matrix.FULL || List.of(names).contains(jvm.release() + " " + jvm.variant()));
  }

  /**
   * Earlier releases do not resize the heap in a cycle. These begin none until it is nearly full.
   */
  private static Stream<Jvm> shrinkingG1() {
    return Matrix.releases()
        .filter(jvm -> jvm.release() >= 17)
        .map(
            jvm ->
                jvm.with(
                    "-XX:MinHeapSize=8m",
                    "-XX:-G1UseAdaptiveIHOP",
                    "-XX:InitiatingHeapOccupancyPercent=85"));
  }

  @TestFactory
  Stream<DynamicTest> aCycleThatG1HasPutOffDoesNotShrinkTheHeap() {
    return Fork.each(
        some(shrinkingG1(), "21 G1"),
        jvm -> Fork.run(jvm.logging("gc").with("-XX:MaxNewSize=4m"), DeferredRequests.class));
  }

  @TestFactory
  Stream<DynamicTest> theCollectorTreatsTheLoadAsWithoutAMonitor() {
    Stream<Jvm> g1 = shrinkingG1().map(jvm -> jvm.with("-XX:-G1PeriodicGCInvokesConcurrent"));
    Stream<Jvm> z = Matrix.collectors().filter(jvm -> jvm.variant().equals("ZGC, generational"));
    return Fork.each(
        some(Stream.concat(g1, z), "17 G1", "25 G1", "25 ZGC, generational"),
        jvm -> Fork.run(jvm, Unburdened.class));
  }

  /** The other collectors keep too much of the heap for themselves to run such an application. */
  @TestFactory
  Stream<DynamicTest> aSteadyApplicationLivesOnACrowdedHeap() {
    return Fork.each(
        some(Matrix.collectors().filter(jvm -> jvm.collector().matches("G1|Serial")), "17 G1"),
        jvm ->
            Fork.run(
                jvm.withHeap(128)
                    .with("-XX:+ExitOnOutOfMemoryError", "-XX:SoftRefLRUPolicyMSPerMB=0"),
                CrowdedHeap.class));
  }

  @TestFactory
  Stream<DynamicTest> allGoesOnAfterTheHeapWasFull() {
    return Fork.each(
        some(Matrix.collectors().filter(Jvm::hasHooks), "17 G1", "25 Serial"),
        jvm -> Fork.run(jvm.withHeap(128).quickToRunOut(), Recovery.class));
  }

  @TestFactory
  Stream<DynamicTest> thePagesServerOutlivesAFullHeap() {
    return Fork.each(Matrix.releases(), jvm -> Fork.run(jvm.withHeap(32), StarvedServer.class));
  }

  /** The optimizing compiler's arenas would hide a leak. */
  @TestFactory
  Stream<DynamicTest> threadsOfNativeCodeLeaveNothingBehind() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 21)
            .flatMap(jvm -> Stream.of(jvm, jvm.with(TrackingTest.DEBUGGER))),
        jvm -> Fork.run(jvm.with("-XX:TieredStopAtLevel=1"), NativeThreads.class));
  }

  @TestFactory
  Stream<DynamicTest> whatSoftReferencesHoldRaisesNoAlert() {
    Stream<Jvm> jvms = some(Matrix.collectors(), "25 G1", "25 Shenandoah, generational");
    Jvm portable =
        new Jvm(21, "Shenandoah", List.of("-XX:+UseShenandoahGC", "-Dheapstats.engine=portable"));
    return Fork.each(
        Stream.concat(jvms, Stream.of(portable)),
        jvm -> {
          Jvm keeping = jvm.withHeap(256).with("-XX:SoftRefLRUPolicyMSPerMB=1000000");
          // Each step takes the portable engine seconds, and the cache is what it could harm.
          if (jvm.equals(portable) && !Matrix.FULL) {
            Fork.run(keeping, SoftCache.class, "no leak");
          } else {
            Fork.run(keeping, SoftCache.class);
          }
        });
  }

  @TestFactory
  Stream<DynamicTest> aLimitThatIsTooShortIsKeptAndSaid() {
    return Fork.each(
        some(
            Matrix.collectors()
                .filter(jvm -> jvm.hasHooks() && jvm.collector().matches("Parallel|Serial")),
            "17 Parallel",
            "25 Serial"),
        jvm -> Fork.run(jvm, TightLimits.class));
  }

  @TestFactory
  Stream<DynamicTest> theLibrarysOwnObjectsAreNobodysLeak() {
    return Fork.each(
        some(Matrix.releases(), "17 G1"),
        jvm -> Fork.run(jvm.with("-XX:+AlwaysPreTouch"), BesideAMonitor.class));
  }
}
