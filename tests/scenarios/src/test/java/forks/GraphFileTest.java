package forks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.heapstats.HeapGraph;
import io.heapstats.HeapObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import scenarios.Death;
import scenarios.SavedGraphs;

class GraphFileTest {
  /**
   * Unless full, each JDK with G1, a third of the other collectors, and each layout of objects
   * once.
   */
  private static Stream<Jvm> jvms() {
    Stream<Jvm> layouts =
        Matrix.all()
            .filter(
                jvm ->
                    jvm.toString()
                        .matches(
                            "JDK (8 .*Oops|11 .*ClassPointers.*|17 .*Alignment.*|25"
                                + " .*(Compact.*|Oops|ClassPointers.*))"));
    return Matrix.FULL
        ? Matrix.all()
        : Stream.of(Matrix.releases(), Matrix.inTurn(Matrix.collectors(), 1), layouts)
            .flatMap(it -> it)
            .distinct();
  }

  @TestFactory
  Stream<DynamicTest> theLiveGraphItsFileAndTheDumpAgree() {
    return Fork.each(
        jvms(),
        jvm -> {
          Path folder = Fork.run(jvm, SavedGraphs.class);
          // VisualVM knows only the default layout.
          if (Matrix.releases().anyMatch(jvm::equals)) {
            assertVisualVmAgrees(folder);
          }
          Files.delete(folder.resolve("heap.hprof"));
        });
  }

  private static void assertVisualVmAgrees(Path folder) throws IOException {
    Heap heap = HeapFactory.createHeap(folder.resolve("heap.hprof").toFile());
    List<Instance> tenants = heap.getJavaClassByName("scenarios.SavedGraphs$Tenant").getInstances();
    assertThat(tenants.stream().map(it -> "" + it.getRetainedSize()))
        .containsExactlyInAnyOrderElementsOf(Files.readAllLines(folder.resolve("retained")));
  }

  @Test
  void aGzippedDumpOfADyingJvmNamesTheHolderEvenIfItIsCut() throws Exception {
    Jvm jvm =
        new Jvm(
            21,
            "G1",
            List.of(
                "-XX:+HeapDumpOnOutOfMemoryError",
                "-XX:HeapDumpGzipLevel=1",
                "-XX:HeapDumpPath=dump.gz",
                "-XX:+ExitOnOutOfMemoryError"));
    try (Fork fork = new Fork(jvm.withHeap(32), Death.class, "SUDDEN", "unaware")) {
      assertThat(fork.process.waitFor()).isEqualTo(3);
      byte[] whole = Files.readAllBytes(fork.folder.resolve("dump.gz"));
      Path cut = Files.write(fork.folder.resolve("cut"), Arrays.copyOf(whole, whole.length - 2000));
      try (HeapGraph graph = HeapGraph.read(fork.folder.resolve("dump.gz"));
          HeapGraph part = HeapGraph.read(cut)) {
        assertThat(graph.suspects().get(0).trace().field()).hasValue("scenarios.Death.HOARD");
        assertThat(graph.warnings()).isEmpty();
        assertThat(part.report()).startsWith("The dump is cut short").contains("byte[]");
      }
    }
  }

  /** It reads the dumps of Eclipse Memory Analyzer's tests, from the folder in {@code -Pdumps}. */
  @Test
  @EnabledIfSystemProperty(named = "dumps", matches = ".+")
  void theDumpsOfOtherJvmsOpen() throws IOException {
    Path dumps = Path.of(System.getProperty("dumps"));
    try (HeapGraph graph = HeapGraph.read(dumps.resolve("sun_jdk6_32bit.hprof"))) {
      HeapObject top =
          graph.instancesOf("org.eclipse.mat.tests.CreateSampleDump$DominatorTestData$R").get(0);
      assertThat(top.retainedBytes()).isEqualTo(224);
      assertThat(top.retained()).hasSize(8);
      assertThat(countOf(top)).isEqualTo(13);
    }
    try (HeapGraph graph = HeapGraph.read(dumps.resolve("sun_jdk6_30_x64_compressedOops.hprof"))) {
      assertThat(graph.jvm().layout()).contains("12-byte headers, 4-byte references");
    }
    for (String name : List.of("oracle_jdk7_21_hprofagent.hprof", "java_pid1884.0001.hprof.gz")) {
      try (HeapGraph graph = HeapGraph.read(dumps.resolve(name))) {
        assertThat(graph.instancesOf("java.lang.String")).hasSizeGreaterThan(100);
        assertThat(graph.suspects()).isNotEmpty();
      }
    }
    assertThatIOException()
        .isThrownBy(() -> HeapGraph.read(dumps.resolve("heapdump.20100112.141124.11580.0002.phd")))
        .withMessageContaining("OpenJ9");
  }

  private static int countOf(HeapObject object) {
    return 1 + object.retained().stream().mapToInt(GraphFileTest::countOf).sum();
  }
}
