package forks;

import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import scenarios.Counts;
import scenarios.Graphs;
import scenarios.Holders;
import scenarios.Several;
import scenarios.UnseenHolders;

/** What {@code check} runs with no symbols. The task {@code stripped} runs much more. */
class StrippedTest {
  private static Stream<Jvm> stripped() {
    return Matrix.only(Matrix.releases(), 8, 17, 25)
        .map(jvm -> jvm.stripped().with("-XX:SoftRefLRUPolicyMSPerMB=1000000"));
  }

  @TestFactory
  Stream<DynamicTest> countsAreExactAndTheSameHoldersAreNamed() {
    return Fork.each(
        stripped(),
        jvm -> {
          Fork.run(jvm, Counts.class);
          Fork.run(jvm, Several.class, Holders.class.getName(), Graphs.class.getName());
        });
  }

  @TestFactory
  Stream<DynamicTest> whatNoRootInSightHoldsIsCountedAndFailsAnAssertion() {
    return Fork.each(stripped(), jvm -> Fork.run(jvm, UnseenHolders.class));
  }

  @TestFactory
  Stream<DynamicTest> theWholeHeapEqualsTheHistogram() {
    return Fork.each(Matrix.only(stripped(), 25), WholeHeapTest::compare);
  }
}
