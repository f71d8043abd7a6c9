package io.heapstats.agent;

import io.heapstats.Capabilities;
import io.heapstats.Feature;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.Results;
import io.heapstats.SnapshotOptions;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.jni.Wish;
import io.heapstats.internal.monitor.MonitorThread;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Suspect;
import io.heapstats.internal.trace.Suspects;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** One request of the command line to a JVM. Both sides know it as a folder. */
public final class Request {
  /** A watch ends when the command line has not touched its question for this long. */
  private static final long LEASE_MILLIS = 15_000;

  /** The largest message of a profile, and its copy on the way to the file. */
  private static final long FINE_PROFILE_BYTES = 8 << 20;

  private static final int COARSE_PATHS = 1024;

  private final Path folder;

  public Request(Path folder) {
    this.folder = folder;
  }

  public Path question() {
    return folder.resolve("question");
  }

  public Path answer() {
    return folder.resolve("answer");
  }

  public Path snapshot() {
    return folder.resolve("snapshot");
  }

  /** After {@code leaks}, it is there only if the graph was refused. */
  public Path profile() {
    return folder.resolve("profile");
  }

  public static Properties read(Path file) throws IOException {
    Properties properties = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      properties.load(in);
    }
    return properties;
  }

  public static void write(Path file, Properties properties) throws IOException {
    try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW)) {
      properties.store(out, null);
    }
  }

  /** An answer has {@code error}, or else rows of cells, each under the key {@code row.column}. */
  void serve() throws IOException {
    Properties answer = new Properties();
    try {
      serve(read(question()), answer);
    } catch (HeapStatsException | Failure e) {
      answer.setProperty("error", String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      answer.setProperty("error", e.toString());
    }
    try {
      write(answer(), answer);
    } catch (NoSuchFileException commandWasEnded) {
      // It has taken its folder along, and nobody waits for the answer.
    }
  }

  private void serve(Properties question, Properties answer) throws IOException {
    String argument = question.getProperty("argument", "");
    switch (question.getProperty("command", "")) {
      case "snapshot":
        SnapshotOptions options =
            argument.startsWith("ALL")
                ? SnapshotOptions.all()
                : argument.startsWith("MARKED") ? SnapshotOptions.marked() : SnapshotOptions.live();
        HeapStats.snapshot(argument.endsWith("+") ? options.withReferences() : options)
            .writeTo(snapshot());
        break;
      case "profile":
        answer.setProperty("note", writeProfile());
        break;
      case "leaks":
        leaksOrProfile(answer);
        break;
      case "doctor":
        capabilities(answer);
        break;
      case "watch":
        watch(Agent.parse(argument));
        break;
      case "attach":
        Agent.keep(Agent.parse(argument));
        break;
      case "detach":
        Agent.stop();
        break;
      default:
        throw new HeapStatsException(
            "That JVM has the agent of an older release, which lacks this command.");
    }
  }

  /**
   * The command line reads the profile, so this heap has only its message for a moment. It returns
   * a note if the profile is coarser than usual.
   */
  private String writeProfile() throws IOException {
    boolean hasRoom = HeapRoom.fits(FINE_PROFILE_BYTES);
    int paths = hasRoom ? ProfileContent.MOST_PATHS : COARSE_PATHS;
    SnapshotFile.write(profile(), ProfileContent.takeWithLeastPause(paths).message);
    return hasRoom
        ? ""
        : Text.format(
            "Its heap is nearly full, so the profile has only the %,d heaviest paths.", paths);
  }

  private void leaksOrProfile(Properties answer) throws IOException {
    answer.setProperty("monitor", String.join("\n\n", MonitorThread.briefings()));
    try {
      leaks(answer);
    } catch (Failure refusal) {
      try {
        answer.setProperty("note", (refusal.getMessage() + " " + writeProfile()).trim());
      } catch (Failure e) {
        throw new HeapStatsException(
            refusal.getMessage() + " A profile has failed too: " + e.getMessage(), e);
      }
    }
  }

  private static void leaks(Properties answer) {
    try (Graph graph = Graph.take(Wish.DEFAULT)) {
      Suspects suspects = graph.suspects();
      for (int i = 0; i < suspects.list.size(); i++) {
        Suspect suspect = suspects.list.get(i);
        row(answer, i, Long.toString(suspect.trace.retainedBytes), suspects.textOf(suspect));
      }
      answer.setProperty("verdict", suspects.verdict());
      answer.setProperty("remainder", suspects.remainder());
      answer.setProperty("note", Results.of(graph).toString());
    }
  }

  public static void capabilities(Properties answer) {
    Capabilities capabilities = HeapStats.capabilities();
    int row = 0;
    for (Feature feature : Feature.values()) {
      String state = capabilities.has(feature) ? "on" : "off";
      row(answer, row++, feature.name(), state, capabilities.whyNot(feature).orElse(""));
    }
    answer.setProperty(
        "note",
        Text.format(
            "%s %s", System.getProperty("java.vm.name"), System.getProperty("java.version")));
  }

  private static void row(Properties answer, int row, String... cells) {
    for (int column = 0; column < cells.length; column++) {
      answer.setProperty(row + "." + column, cells[column]);
    }
  }

  private void watch(Map<String, String> settings) {
    settings.put("record.to", folder.toString());
    HeapMonitor monitor = Agent.start(settings);
    Thread lease =
        new Thread(
            () -> {
              try (HeapMonitor watched = monitor) {
                while (System.currentTimeMillis() - question().toFile().lastModified()
                    < LEASE_MILLIS) {
                  LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                }
              }
              delete();
            },
            "heapstats-watch");
    lease.setDaemon(true);
    lease.start();
  }

  /** Deletes the folder, as far as the other side has not. */
  public void delete() {
    File[] files = folder.toFile().listFiles();
    Stream.concat(files == null ? Stream.empty() : Stream.of(files), Stream.of(folder.toFile()))
        .forEach(File::delete);
  }
}
