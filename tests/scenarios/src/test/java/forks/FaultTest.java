package forks;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scenarios.Faults;

class FaultTest {
  @ParameterizedTest
  @CsvSource({
    "falls back, self-check, -Dheapstats.internal.fault=self-check -Dheapstats.log.file=log"
        + " -Dheapstats.log.level=INFO",
    "falls back, heapstats.engine=portable, -Dheapstats.engine=Portable",
    "walk fails, an injected panic, -Dheapstats.internal.fault=panic",
    "walk fails, heapstats.memory.budget, -Dheapstats.memory.budget=64k",
    "walk fails, heapstats.pause.deadline, -Dheapstats.pause.deadline=0.01ms",
    "walk fails, heapstats.pause.deadline, -Dheapstats.pause.deadline=0.01ms"
        + " -Dheapstats.engine=portable",
    "walk fails, DisableExplicitGC, -XX:+UseShenandoahGC -XX:+DisableExplicitGC"
        + " -Dheapstats.engine=portable",
    "no graph, needs about, -Dheapstats.memory.budget=20m",
    "no graph, '2,000,000', -Dheapstats.engine=portable",
    "nothing works, no native library for plan9, -Dos.name=Plan9",
    "nothing works, heapstats.tmpdir, -Dheapstats.tmpdir=missing",
    "nothing works, heapstats.log.file, -Dheapstats.log.file=tmp",
    "nothing works, heapstats.threads, -Dheapstats.threads=many",
    "nothing works, --enable-native-access, --illegal-native-access=deny",
  })
  void aFaultIsNamedAndTheJvmGoesOn(String outcome, String message, String flags) throws Exception {
    Fork.run(new Jvm(25, "G1", List.of(flags.split(" "))), Faults.class, outcome, message);
  }
}
