package forks;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import scenarios.ConcurrentProfiles;
import scenarios.Growth;
import scenarios.Needles;
import scenarios.Profiles;

class ProfileTest {
  /** With 4 % of the heap for native memory, as in a container that has little to spare. */
  private static Jvm cramped(Jvm jvm) {
    return jvm.withHeap(256).with("-Dheapstats.memory.budget=10m").quickToRunOut();
  }

  @Tag("anywhere")
  @TestFactory
  Stream<DynamicTest> totalsAndHoldingsAreRight() {
    return Fork.each(
        Matrix.FULL ? Matrix.all() : Matrix.inTurn(Matrix.collectors(), 0),
        jvm -> Fork.run(jvm.with("-XX:SoftRefLRUPolicyMSPerMB=1000000"), Profiles.class));
  }

  @Tag("aarch64")
  @TestFactory
  Stream<DynamicTest> aProfileBesideACycleIsThatOfAPause() {
    return Fork.each(
        Matrix.inTurn(
            (Matrix.FULL ? Matrix.all() : Matrix.collectors()).filter(Jvm::hasConcurrentProfiles),
            1),
        jvm -> Fork.run(withRoom(jvm), ConcurrentProfiles.class, Matrix.FULL ? "20" : "4"));
  }

  /** G1 gets many young collections. The others have none while they are held, and so need room. */
  private static Jvm withRoom(Jvm jvm) {
    return jvm.collector().equals("G1") ? jvm.with("-XX:MaxNewSize=24m") : jvm.withHeap(1024);
  }

  /** Unless full, two thirds of the kinds take turns on the JVMs that have the direct engine. */
  @TestFactory
  Stream<DynamicTest> theFieldThatGrowsIsNamedWithNoGraph() {
    List<Jvm> jvms = Matrix.forLeaks();
    List<Needles.Kind> kinds = List.of(Needles.Kind.values());
    return Stream.of(Matrix.inTurn(kinds.stream(), 1), Matrix.inTurn(kinds.stream(), 2))
        .flatMap(some -> some)
        .distinct()
        .flatMap(
            kind -> {
              Jvm one = jvms.get(3 * kinds.indexOf(kind) % jvms.size());
              return Fork.each(
                  (Matrix.FULL ? jvms.stream() : Stream.of(one))
                      .map(jvm -> cramped(jvm).with("-Dkind=" + kind)),
                  jvm -> Fork.run(jvm, Needles.class, kind.name(), "3"));
            });
  }

  @TestFactory
  Stream<DynamicTest> assertionsNameTheHolderWithNoGraph() {
    return Fork.each(
        Matrix.only(Matrix.releases(), 17),
        jvm -> Fork.run(jvm.with("-Dheapstats.memory.budget=5m"), Growth.class, "cramped"));
  }

  @TestFactory
  Stream<DynamicTest> cyclesThatSeeNothingYoungDoNotHideALeak() {
    return Fork.each(
        Matrix.collectors().filter(jvm -> Matrix.FULL && jvm.collector().equals("CMS")),
        jvm ->
            Fork.run(
                cramped(jvm)
                    .with(
                        "-XX:CMSInitiatingOccupancyFraction=10",
                        "-XX:+UseCMSInitiatingOccupancyOnly"),
                Needles.class,
                "BESIDE_A_FIXED_CACHE",
                "3"));
  }

  @Test
  void theRateCountsFromWhenTheLeakBegan() throws Exception {
    Jvm jvm = cramped(new Jvm(21, "G1", List.of()));
    Fork.run(jvm, Needles.class, "BESIDE_A_FIXED_CACHE", Matrix.LONG ? "600" : "20");
  }
}
