package io.heapstats.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.heapstats.internal.failure.Failure;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static Settings with(String name, String value) {
    return new Settings(Map.of("heapstats." + name, value)::get);
  }

  @ParameterizedTest
  @ValueSource(strings = {"512m", "512M", " 512 MB\r", "512Mi", "512MiB", "0.5g", "536870912"})
  void aSizeMayBeTypedInManyWays(String size) {
    assertThat(with("memory.budget", size).memoryBudget).isEqualTo(512 << 20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"90s", "90000ms", "1.5min", "90 S"})
  void aTimeMayBeTypedInManyWays(String time) {
    assertThat(with("pause.deadline", time).pauseDeadlineNanos).isEqualTo(90_000_000_000L);
  }

  @Test
  void caseDoesNotMatterAndBlankIsTheDefault() {
    assertThat(with("engine", "Direct ").engine).isEqualTo(Settings.Engines.DIRECT);
    assertThat(with("engine", " ").engine).isEqualTo(Settings.Engines.AUTO);
  }

  @ParameterizedTest
  @CsvSource({
    "engine,fast",
    "threads,0",
    "threads,257",
    "memory.budget,-1",
    "memory.budget,0",
    "'memory.budget','1,5g'",
    "pause.deadline,10",
    "log.level,loud"
  })
  void aBadValueIsNamedWithItsSetting(String name, String value) {
    assertThatExceptionOfType(Failure.class)
        .isThrownBy(() -> with(name, value))
        .withMessageContainingAll("heapstats." + name, '"' + value + '"', "must be");
  }
}
