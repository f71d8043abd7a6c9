package io.heapstats.agent;

import io.heapstats.Capabilities;
import io.heapstats.Feature;
import io.heapstats.HeapMonitor;
import io.heapstats.HeapStats;
import io.heapstats.HeapStatsException;
import io.heapstats.SnapshotOptions;
import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.format.SnapshotFile;
import io.heapstats.internal.monitor.MonitorThread;
import io.heapstats.internal.profile.ProfileContent;
import io.heapstats.internal.text.Text;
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

  public Path graph() {
    return folder.resolve("graph");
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

  /** An answer has {@code error}, or else it is a {@link Reply}. */
  void serve() throws IOException {
    Reply answer = new Reply();
    try {
      serve(read(question()), answer);
    } catch (HeapStatsException | Failure e) {
      answer.put("error", String.valueOf(e.getMessage()));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      answer.put("error", e.toString());
    }
    try {
      write(answer(), answer.cells);
    } catch (NoSuchFileException commandWasEnded) {
      // It has taken its folder along, and nobody waits for the answer.
    }
  }

  private void serve(Properties question, Reply answer) throws IOException {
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
        answer.put("note", writeProfile());
        break;
      case "leaks":
        leaksOrProfile(GraphQuestion.parse(argument), answer);
        break;
      case "explore":
        GraphQuestion.parse(argument).askThisJvm(answer);
        break;
      case "graph":
        answer.put("pause", Text.millis(HeapStats.saveGraph(graph())));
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

  private void leaksOrProfile(GraphQuestion question, Reply answer) throws IOException {
    answer.put("monitor", String.join("\n\n", MonitorThread.briefings()));
    try {
      question.askThisJvm(answer);
    } catch (Failure refusal) {
      try {
        answer.put("note", (refusal.getMessage() + " " + writeProfile()).trim());
      } catch (Failure e) {
        throw new HeapStatsException(
            refusal.getMessage() + " A profile has failed too: " + e.getMessage(), e);
      }
    }
  }

  public static void capabilities(Reply answer) {
    Capabilities capabilities = HeapStats.capabilities();
    for (Feature feature : Feature.values()) {
      String state = capabilities.has(feature) ? "on" : "off";
      answer.addRow(feature.name(), state, capabilities.whyNot(feature).orElse(""));
    }
    answer.put(
        "note",
        Text.format(
            "%s %s", System.getProperty("java.vm.name"), System.getProperty("java.version")));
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
