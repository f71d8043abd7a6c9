package forks;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import scenarios.CycleStress;
import scenarios.Cycles;

class HookTest {
  private static final String SECONDS = System.getProperty("seconds");

  @TestFactory
  Stream<DynamicTest> cyclesAreCountedOrRefused() {
    return Fork.each(
        Matrix.FULL ? Matrix.all() : Matrix.collectors(),
        jvm -> {
          Jvm hooked =
              jvm.with("-Xlog:gc:gc.log", "-Xmn32m", "-XX:-ZProactive", "-XX:+DisableExplicitGC");
          Fork.run(jvm.hasHooks() ? hooked : jvm, Cycles.class);
        });
  }

  @TestFactory
  Stream<DynamicTest> cyclesAreExactUnderLoad() {
    Stream<Jvm> hooked = Matrix.collectors().filter(Jvm::hasHooks).map(jvm -> jvm.with("-Xmn24m"));
    Stream<Jvm> strained =
        Matrix.releases()
            .filter(Jvm::hasHooks)
            .flatMap(
                g1 ->
                    Stream.of(
                        // The mark stack overflows, and marking starts again.
                        g1.with(
                            "-XX:MarkStackSize=1024",
                            "-XX:MarkStackSizeMax=131072",
                            "-XX:+ExplicitGCInvokesConcurrent"),
                        // Evacuations fail.
                        g1.with("-Xms52m", "-Xmx52m", "-Xmn30m", "-XX:G1ReservePercent=0")));
    return Fork.each(
        Stream.concat(hooked, strained),
        jvm ->
            Fork.run(
                jvm.with(
                    "-XX:ParallelGCThreads=8", "-XX:ConcGCThreads=4", "-Xlog:gc,gc+marking:gc.log"),
                CycleStress.class,
                SECONDS));
  }

  /** The other tests hold each JVM to {@link Jvm#engine()} and {@link Jvm#hasHooks()}. */
  @Test
  void theSupportTableInTheDocsIsTrue() throws Exception {
    Stream<String> rows =
        Matrix.collectors()
            .map(
                jvm ->
                    "| %d | %s | `%s` | %s |"
                        .formatted(
                            jvm.release(),
                            jvm.variant(),
                            jvm.engine(),
                            jvm.hasHooks() ? "yes" : "no"));
    assertThat(Files.readAllLines(Path.of(System.getProperty("docs"), "support.md")))
        .filteredOn(line -> line.matches("\\| \\d+ \\|.*"))
        .containsExactlyElementsOf(rows.toList());
  }
}
