package io.heapstats.internal.growth;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SamplingFaultTest {
  private static final String DEBUGGER = "-agentlib:jdwp=transport=dt_socket,server=y";

  private static boolean isFaulty(String version, String... arguments) {
    return SamplingFault.in(version, List.of(arguments)).isPresent();
  }

  @Test
  void theFirstReleasesWithVirtualThreadsNeverSample() {
    assertThat(List.of("19", "20.0.2-internal", "21", "21-ea", "21.0.1", "21.0.1.1"))
        .allMatch(SamplingFaultTest::isFaulty);
    assertThat(List.of("1.8.0_201", "17.0.1", "21.0.2", "21.0.10-internal", "22", "25.0.1"))
        .noneMatch(SamplingFaultTest::isFaulty);
  }

  @Test
  void laterUpdatesOf21SampleUnlessTheyHaveAForeignNativeAgent() {
    assertThat(List.of(DEBUGGER, "-Xrunjdwp:server=y", "-agentpath:/heapstats/libx.so=heapstats"))
        .allMatch(agent -> isFaulty("21.0.10", "-Xmx1g", agent));
    assertThat(List.of("-javaagent:apm.jar", "-agentpath:/opt/libheapstats.so=recording"))
        .noneMatch(agent -> isFaulty("21.0.10", agent));
    assertThat(List.of("17.0.17", "25")).noneMatch(version -> isFaulty(version, DEBUGGER));
  }
}
