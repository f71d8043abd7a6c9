package frameworks;

import org.assertj.core.api.AutoCloseableSoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BlameTest {
  private static final String LEAK = "<- the leak";

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "OnTomcat, org.apache.catalina.session., ManagerBase.sessions",
    "OnJetty, apps.OnJetty$, Searches.running",
    "OnH2, apps., OnH2.toClose",
    "OnSpring, apps.OnSpring$, Checkout.pending",
  })
  void nothingIsALeakUntilOneIsPlantedAndThenItsFieldComesFirst(
      String application, String prefix, String field) throws Exception {
    try (Fork fork = new Fork(application);
        AutoCloseableSoftAssertions softly = new AutoCloseableSoftAssertions()) {
      softly.assertThat(fork.holdersAfter("healthy")).as("healthy: %s", fork.log()).isEmpty();
      softly.assertThat(fork.leaks("healthy")).as("healthy").isNotBlank().doesNotContain(LEAK);

      fork.startLeaking();
      softly
          .assertThat(fork.holdersAfter("leaking"))
          .as("leaking: %s", fork.log())
          .startsWith(prefix + field);
      String findings = fork.leaks("leaking");
      softly
          .assertThat(findings.lines().findFirst().orElse(""))
          .as("the first headline of: %s", findings)
          .contains(field);
      softly.assertThat(findings).as("leaking").containsOnlyOnce(LEAK);
    }
  }
}
