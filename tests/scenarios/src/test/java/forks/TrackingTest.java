package forks;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import scenarios.Classes;
import scenarios.FlightRecorder;
import scenarios.NoPinning;
import scenarios.Several;
import scenarios.TrackedObjects;
import scenarios.Unloads;
import scenarios.UntrackedObjects;

class TrackingTest {
  static final String DEBUGGER =
      "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0";

  private static Jvm loggingUnloads(Jvm jvm) {
    return jvm.with(
        jvm.release() == 8 ? "-XX:+TraceClassUnloading" : "-Xlog:class+unload=info:stdout:none",
        "-XX:SoftRefLRUPolicyMSPerMB=0");
  }

  /**
   * While it runs, an optimizing compilation holds the classes that its type profiles have seen. So
   * with it the JVM itself may keep a dropped class through a collection.
   */
  private static void run(Jvm jvm, Class<?>... scenarios) throws Exception {
    String[] names = Stream.of(scenarios).map(Class::getName).toArray(String[]::new);
    Fork.run(jvm.with("-XX:TieredStopAtLevel=1"), Several.class, names);
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> unloadsEqualTheJvmsLog() {
    return Fork.each(
        Matrix.FULL ? Matrix.all() : Matrix.inTurn(Matrix.collectors(), 0),
        jvm -> run(loggingUnloads(jvm), Unloads.class));
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> classesAndObjectsAreTracked() {
    return Fork.each(
        Matrix.inTurn(Matrix.all(), 0), jvm -> run(jvm, Classes.class, TrackedObjects.class));
  }

  @TestFactory
  Stream<DynamicTest> aCensusCountsTheOtherObjects() {
    return Fork.each(
        Matrix.inTurn(Matrix.all(), 1), jvm -> Fork.run(jvm.with("-Xint"), UntrackedObjects.class));
  }

  @TestFactory
  Stream<DynamicTest> nothingIsPinnedDuringConcurrentCycles() {
    Stream<Jvm> concurrent =
        Matrix.only(Matrix.collectors(), 8, 25)
            .filter(
                jvm ->
                    jvm.collector().matches("G1|CMS|Shenandoah")
                        || (jvm.collector().equals("ZGC") && jvm.release() > 11));
    return Fork.each(
        Matrix.inTurn(concurrent, 0),
        jvm -> {
          // CMS would otherwise wait five seconds for a young collection in each cycle.
          Jvm brisk = jvm.collector().equals("CMS") ? jvm.with("-XX:-CMSPrecleaningEnabled") : jvm;
          run(brisk.with("-XX:+ExplicitGCInvokesConcurrent"), NoPinning.class);
        });
  }

  @TestFactory
  Stream<DynamicTest> aDebuggerAndARecordingChangeNothing() {
    return Fork.each(
        Matrix.FULL ? Matrix.collectors() : Matrix.only(Matrix.releases(), 8, 25),
        jvm -> {
          Jvm watched = jvm.with(DEBUGGER, "-XX:StartFlightRecording=settings=profile");
          run(loggingUnloads(watched), Unloads.class);
          run(watched, Classes.class, TrackedObjects.class, FlightRecorder.class);
        });
  }
}
