package bench;

import static scenarios.Scenario.holds;

import io.heapstats.internal.history.History;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.settings.MonitorSettings;
import io.heapstats.internal.snapshot.SnapshotContent;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import scenarios.fixture.PluginLoader;

/**
 * Records real snapshots of 20,000 classes, of which 1,000 keep changing and one leaks, and has the
 * command line find that one in a small heap.
 */
public final class LongRecording {
  private static final int CLASSES = 20_000;
  private static final int CHANGING = 1000;
  private static final int SNAPSHOTS = 10_000;

  private LongRecording() {}

  static final class Leak {
    long payload;
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(1);
    PluginLoader loader = new PluginLoader();
    List<List<Object>> held = new ArrayList<>();
    for (int i = 0; i < CLASSES; i++) {
      String name =
          "com.shop.module" + i % 200 + ".Type" + Long.toString(random.nextLong() >>> 1, 36);
      held.add(Collections.singletonList(PluginLoader.instantiate(loader.define(name))));
    }
    List<Leak> leaked = new ArrayList<>();
    Path folder = Files.createTempDirectory("bench");
    Map<String, String> settings = new HashMap<>();
    settings.put("heapstats.record.to", folder.toString());
    settings.put("heapstats.record.limit", "1g");
    Recorder recorder = new Recorder(new MonitorSettings(settings::get));
    History history = new History();
    try {
      for (int i = 0; i < SNAPSHOTS; i++) {
        for (int at = 0; at < CHANGING; at++) {
          Class<?> type = held.get(at).get(0).getClass();
          held.set(
              at,
              Stream.generate(() -> PluginLoader.instantiate(type))
                  .limit(1 + random.nextInt(20))
                  .collect(Collectors.toList()));
        }
        Stream.generate(Leak::new).limit(5).forEach(leaked::add);
        // As if they came a minute apart, or the recorder would leave most of them out.
        long millis = 60_000L * i;
        recorder.add(
            history.keep(millis, history.offer(SnapshotContent.take(Wish.DEFAULT))), millis);
      }
    } finally {
      recorder.close();
    }
    long start = System.nanoTime();
    List<String> found =
        Bench.run(
            Arrays.asList(
                System.getProperty("java.home") + "/bin/java",
                "-Xmx256m",
                "-jar",
                args[0],
                "growth",
                folder.toString()));
    double millis = (System.nanoTime() - start) / 1e6;
    holds(found.toString().contains(Leak.class.getName()), found + " lacks " + leaked.size());
    System.out.printf(
        Locale.ROOT, "growth, of %d MB on disk | | %.0f | | |%n", delete(folder) >> 20, millis);
  }

  /** Returns the bytes that it had. */
  static long delete(Path folder) throws IOException {
    long bytes = 0;
    for (File file : folder.toFile().listFiles()) {
      bytes += file.length();
      Files.delete(file.toPath());
    }
    Files.delete(folder);
    return bytes;
  }
}
