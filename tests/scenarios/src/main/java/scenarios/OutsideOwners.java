package scenarios;

import static scenarios.Scenario.await;
import static scenarios.Scenario.check;
import static scenarios.Scenario.equal;
import static scenarios.Scenario.holds;
import static scenarios.oracle.Traces.says;
import static scenarios.oracle.Traces.shown;

import io.heapstats.Alert;
import io.heapstats.HeapMonitor;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.zip.Deflater;
import scenarios.fixture.EagerMonitor;

/** Memory that grows outside the heap gets an alert that names its owners and their holder. */
public final class OutsideOwners {
  private static final int READINGS = 45;
  private static final int STEPS_PER_READING = 10;
  private static final List<Deflater> CLIENTS = new ArrayList<>();
  private static final List<Alert> ALERTS = new CopyOnWriteArrayList<>();

  private OutsideOwners() {}

  public static void main(String[] args) throws Exception {
    try (HeapMonitor monitor = EagerMonitor.start(ALERTS::add)) {
      await(() -> !monitor.history().isEmpty() && !monitor.figures().isEmpty());
      // On JDK 25 both are growth of native memory, so in one JVM they would be one episode.
      if (args[0].equals("buffers")) {
        check("the JDK's cache of direct buffers is named, with its flag", () -> buffers(monitor));
      } else {
        check("deflaters are named, with their rate and their holder", () -> deflaters(monitor));
      }
    }
  }

  /** The growth goes by the monitor's readings, so it is as slow as the machine is. */
  private static Alert alertFor(HeapMonitor monitor, Scenario.Action step) throws Exception {
    for (int i = 0; ALERTS.isEmpty(); i++) {
      holds(i < READINGS, "there is no alert");
      for (int steps = 0; steps < STEPS_PER_READING; steps++) {
        step.run();
      }
      Instant now = Instant.now();
      await(() -> Watches.last(monitor).at().isAfter(now));
    }
    Alert alert = ALERTS.get(0);
    equal(shown(alert), alert.kind(), Alert.Kind.GROWTH_OUTSIDE_HEAP);
    return alert;
  }

  private static void buffers(HeapMonitor monitor) throws Exception {
    Path file = Files.write(Paths.get("value"), new byte[1 << 20]);
    ExecutorService pool = Executors.newFixedThreadPool(READINGS * STEPS_PER_READING);
    try {
      Alert alert =
          alertFor(
              monitor,
              () ->
                  pool.submit(
                          () -> {
                            try (FileChannel channel = FileChannel.open(file)) {
                              return channel.read(ByteBuffer.allocate(1 << 20));
                            }
                          })
                      .get());
      says(
          alert.evidence(),
          "MB outside the heap",
          "-> ThreadLocal ",
          "jdk.nio.maxCachedBufferSize");
    } finally {
      pool.shutdown();
    }
    holds(pool.awaitTermination(1, TimeUnit.MINUTES), "the pool does not stop");
  }

  /** Most of the heap is committed and has never been used, which must not hide native memory. */
  private static void deflaters(HeapMonitor monitor) throws Exception {
    Alert alert =
        alertFor(
            monitor,
            () -> {
              for (int i = 0; i < 40; i++) {
                Deflater deflater = new Deflater();
                deflater.setInput(new byte[64]);
                deflater.finish();
                holds(deflater.deflate(new byte[128]) > 0, "it gives nothing");
                CLIENTS.add(deflater);
              }
            });
    equal(alert, alert.className(), Optional.of(Deflater.class.getName()));
    equal(alert, alert.holder(), Optional.of("scenarios.OutsideOwners.CLIENTS"));
    says(alert.headline(), "Native memory", " a second", "end()");
  }
}
