package apps;

import io.heapstats.HeapMonitor;
import io.heapstats.Recording;
import io.heapstats.web.DiagnosticsServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The JDK's server with no monitor, on a heap that the test fills; or else a recorded exhaustion.
 */
public final class Crowded {
  static final List<byte[]> CACHE = new ArrayList<>();
  static final List<byte[]> BACKLOG = new ArrayList<>();

  private Crowded() {}

  private static void fill(List<byte[]> list, int megabytes) {
    for (int i = 0; i < megabytes << 10; i++) {
      list.add(new byte[1000]);
    }
  }

  public static void main(String[] args) throws Exception {
    if (Boolean.getBoolean("exhaust")) {
      exhaust();
      return;
    }
    DiagnosticsServer server = DiagnosticsServer.start(0);
    Files.move(Files.writeString(Path.of("draft"), server.uri().toString()), Path.of("uri"));
    // Each byte of the input is the megabytes for the backlog to gain.
    for (int megabytes = System.in.read(); megabytes >= 0; megabytes = System.in.read()) {
      fill(BACKLOG, megabytes);
      System.out.println("gained");
    }
  }

  /** It is too sudden to count as growth, so only the incident can name it. */
  private static void exhaust() throws IOException, InterruptedException {
    fill(CACHE, 100);
    HeapMonitor.builder().recordTo(Path.of("recording")).start();
    while (Recording.read(Path.of("recording")).profiles().isEmpty()) {
      Thread.sleep(20);
    }
    try {
      fill(BACKLOG, 1000);
    } catch (OutOfMemoryError expected) {
      Runtime.getRuntime().halt(0);
    }
  }
}
