package forks;

import io.heapstats.Engine;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import scenarios.Soak;
import scenarios.WindowStress;

/** {@code check} takes a few seconds of it, and {@code soak} all. */
class SoakTest {
  private static final int SECONDS = Integer.getInteger("soak.seconds");
  private static final int CROWD =
      Math.max(1, Integer.getInteger("forks") / Runtime.getRuntime().availableProcessors());

  private static Stream<DynamicTest> soak(Stream<Jvm> jvms, int percent, String... flags) {
    return Fork.each(
        jvms.map(jvm -> jvm.with(flags).with("-Dcrowd=" + CROWD)),
        jvm -> {
          int whole =
              SECONDS > 0
                  ? SECONDS
                  : !Matrix.LONG ? 20 : List.of(17, 25).contains(jvm.release()) ? 1200 : 300;
          // On JDK 11's ZGC a graph is portable, and can keep the old ballast beside the new. Each
          // of the threads' larger arrays can also take a page of 32 MB.
          boolean isPortable = jvm.graphEngine() == Engine.PORTABLE;
          Jvm sized = isPortable ? jvm.withHeap(640).with("-Dfull=40") : jvm.withHeap(256);
          Fork.run(sized, Soak.class, "" + whole * percent / 100);
        });
  }

  private static Stream<Jvm> ifLong() {
    return Matrix.collectors().filter(jvm -> Matrix.LONG);
  }

  @TestFactory
  Stream<DynamicTest> alone() {
    return soak(ifLong(), 50);
  }

  @TestFactory
  Stream<DynamicTest> besideARecordingADebuggerAndAnAgent() {
    return soak(
        (Matrix.LONG ? Matrix.collectors() : Matrix.releases().filter(jvm -> jvm.release() == 25))
            .map(SoakTest::recording),
        35,
        TrackingTest.DEBUGGER,
        "-javaagent:" + System.getProperty("scenarios.jar"));
  }

  private static Jvm recording(Jvm jvm) {
    String start = "-XX:StartFlightRecording=maxsize=20m,settings=";
    // With profile, JFR up to JDK 11 reads methods that a redefinition has freed, and crashes. It
    // does that without this library too.
    if (jvm.release() <= 11) {
      return jvm.with(start + "default");
    }
    // JFR's own memory grows until a chunk ends: by 20 MB with the default size, which reads as a
    // leak.
    return jvm.with(start + "profile", "-XX:FlightRecorderOptions=maxchunksize=1m");
  }

  @TestFactory
  Stream<DynamicTest> withTheCollectorsOwnVerification() {
    return soak(ifLong().map(SoakTest::verifying), 15);
  }

  /** The JVM's verification takes its turn on every other one. */
  @TestFactory
  Stream<DynamicTest> profilesBesideCycles() {
    List<Jvm> jvms = Matrix.collectors().filter(Jvm::hasConcurrentProfiles).toList();
    int seconds = SECONDS > 0 ? SECONDS : Matrix.LONG ? 1200 : 7;
    return Fork.each(
        Matrix.inTurn(jvms.stream(), 0)
            .map(jvm -> jvms.indexOf(jvm) % 2 == 1 ? verifying(jvm) : jvm),
        jvm ->
            Fork.run(
                jvm.collector().equals("G1") ? jvm : jvm.withHeap(1024),
                WindowStress.class,
                "" + seconds));
  }

  private static Jvm verifying(Jvm plain) {
    Jvm jvm =
        plain.with(
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:+VerifyBeforeGC",
            "-XX:+VerifySilently",
            "-XX:+IgnoreUnrecognizedVMOptions");
    if (!jvm.collector().equals("Shenandoah")) {
      return jvm.with("-XX:+VerifyAfterGC");
    }
    // On JDK 21, VerifyAfterGC takes a weak JNI reference that Shenandoah has yet to clear for a
    // broken one, and ends the JVM. It does that without this library too.
    return jvm.with(
        "-XX:+ShenandoahVerify", jvm.release() == 21 ? "-XX:-VerifyAfterGC" : "-XX:+VerifyAfterGC");
  }
}
