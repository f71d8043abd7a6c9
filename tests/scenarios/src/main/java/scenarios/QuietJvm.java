package scenarios;

import io.heapstats.Engine;
import io.heapstats.HeapStats;
import io.heapstats.SnapshotOptions;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.nio.file.Paths;
import scenarios.fixture.Population;
import scenarios.fixture.Shop;

/**
 * Does nothing but wait, so that {@code jcmd} sees the very heap that a snapshot does. Each byte on
 * its input asks for the file of a snapshot or a profile, and goes to the file {@code echo} once
 * that is written.
 */
public final class QuietJvm {
  private static final SnapshotOptions[] OPTIONS = {
    SnapshotOptions.live(),
    SnapshotOptions.live().withEngine(Engine.PORTABLE),
    SnapshotOptions.marked()
  };

  static Object[] held;

  private QuietJvm() {}

  public static void main(String[] args) throws Exception {
    // On JDK 8 any SQLException loads all drivers, and this one's thread allocates every 5 seconds.
    System.setProperty("com.mysql.cj.disableAbandonedConnectionCleanup", "true");
    Shop shop = new Shop(2000);
    for (int i = 0; i < 200; i++) {
      shop.serve();
    }
    held = new Object[] {shop, new Population()};
    FileInputStream in = new FileInputStream(FileDescriptor.in);
    FileOutputStream out = new FileOutputStream("echo");
    for (int request; (request = in.read()) >= 0; ) {
      if (request < OPTIONS.length) {
        HeapStats.snapshot(OPTIONS[request]).writeTo(Paths.get("quiet.heapstats"));
      } else {
        HeapStats.profile().writeTo(Paths.get("quiet.heapstats"));
      }
      out.write(request);
    }
  }
}
