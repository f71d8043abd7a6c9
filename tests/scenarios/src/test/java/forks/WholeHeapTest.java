package forks;

import static org.assertj.core.api.Assertions.assertThat;

import io.heapstats.Engine;
import io.heapstats.HeapProfile;
import io.heapstats.HeapSnapshot;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import scenarios.QuietJvm;
import scenarios.oracle.Histogram;

/** Every class of a quiet JVM with H2 and Lucene, beside {@code jcmd} run from outside. */
class WholeHeapTest {
  private static final int DEFAULT = 0;
  private static final int PORTABLE = 1;
  private static final int MARKED = 2;
  private static final int PROFILE = 3;

  @Tag("stripped")
  @TestFactory
  Stream<DynamicTest> onlyTheRequestItselfIsCountedOnTop() {
    return Fork.each(
        Matrix.FULL ? Matrix.all() : Matrix.inTurn(Matrix.collectors(), 1), WholeHeapTest::compare);
  }

  static void compare(Jvm jvm) throws Exception {
    Jvm quiet =
        jvm.with(
            // No dead space is left as int[], and no soft reference ages.
            "-XX:MarkSweepDeadRatio=0",
            "-XX:HeapMaximumCompactionInterval=0",
            "-XX:SoftRefLRUPolicyMSPerMB=1000000",
            // A compiler puts the strings of a method on the heap, and the portable engine's walk
            // materializes the objects that it has optimized away.
            "-Xint");
    if (jvm.collector().equals("G1") && jvm.flags().contains("-XX:-UseCompressedOops")) {
      // Else two arrays are just humongous, and jcmd counts the rest of their regions as int[].
      quiet = quiet.with("-XX:G1HeapRegionSize=2m");
    }
    try (Fork fork = new Fork(quiet, QuietJvm.class)) {
      for (int warmUp = 0; warmUp < 2; warmUp++) {
        snapshots(jvm, fork);
        ask(fork, PROFILE);
        histogram(jvm, fork);
      }
      Histogram expected = histogram(jvm, fork);
      List<HeapSnapshot> snapshots = snapshots(jvm, fork);

      assertThat(snapshots).map(HeapSnapshot::engine).startsWith(jvm.engine(), Engine.PORTABLE);
      for (HeapSnapshot snapshot : snapshots) {
        Map<String, List<Long>> surplus = new Histogram(snapshot).minus(expected);
        if (jvm.release() == 8 && snapshot.engine() == Engine.PORTABLE) {
          // JVMTI hides the object with which JDK 8 marks a deleted JNI reference.
          assertThat(surplus.remove("java.lang.Object")).first().isEqualTo(-1L);
        }
        // The array that carries the settings to the native core.
        assertThat(surplus).as("%s in %s", snapshot.engine(), fork.folder).containsOnlyKeys("[J");
        assertThat(surplus.get("[J").get(0)).isOne();
      }
      if (jvm.graphEngine() == Engine.DIRECT) {
        HeapSnapshot live = snapshots.get(0);
        HeapProfile profile = HeapProfile.read(ask(fork, PROFILE));
        // The object that JVMTI hides on JDK 8 has the smallest size.
        int hidden = jvm.release() == 8 && live.engine() == Engine.PORTABLE ? 1 : 0;
        assertThat(profile.engine()).isEqualTo(Engine.DIRECT);
        if (jvm.build().hasSymbols()) {
          assertThat(profile.totalInstances()).isEqualTo(live.totalInstances() + hidden);
          assertThat(profile.totalBytes()).isEqualTo(live.totalBytes() + 16L * hidden);
        } else {
          // Two arguments of native methods, and up to JDK 11 what the JVM keeps in reserve.
          int outOfSight = Map.of(8, 56, 11, 57).getOrDefault(jvm.release(), 2);
          assertThat(profile.totalInstances()).isEqualTo(live.totalInstances() - outOfSight);
        }
      }
      fork.process.getOutputStream().close();
      fork.awaitCleanExit();
    }
  }

  private static List<HeapSnapshot> snapshots(Jvm jvm, Fork fork) throws Exception {
    HeapSnapshot best = snapshot(fork, DEFAULT);
    HeapSnapshot portable = snapshot(fork, PORTABLE);
    return jvm.hasHooks()
        ? List.of(best, portable, snapshot(fork, MARKED))
        : List.of(best, portable);
  }

  private static Histogram histogram(Jvm jvm, Fork fork) {
    return new Histogram(
        Jvm.output(jvm.program("jcmd"), "" + fork.process.pid(), "GC.class_histogram"));
  }

  private static HeapSnapshot snapshot(Fork fork, int request) throws Exception {
    return HeapSnapshot.read(ask(fork, request));
  }

  /** The file that the fork has written for that request. */
  private static Path ask(Fork fork, int request) throws Exception {
    Path echo = fork.folder.resolve("echo");
    long echoed = echo.toFile().length();
    fork.process.getOutputStream().write(request);
    fork.process.getOutputStream().flush();
    while (!Files.exists(echo) || Files.size(echo) == echoed) {
      assertThat(fork.process.isAlive()).as("alive in %s", fork.folder).isTrue();
      Thread.sleep(10);
    }
    return fork.folder.resolve("quiet.heapstats");
  }
}
