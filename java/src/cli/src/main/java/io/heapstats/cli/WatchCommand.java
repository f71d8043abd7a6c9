package io.heapstats.cli;

import io.heapstats.Alert;
import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.Recording;
import io.heapstats.agent.Agent;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "watch",
    description =
        "Runs a monitor in a JVM for as long as this command runs, and prints its snapshots and"
            + " alerts.",
    footer = {
      "  heapstats watch 4711",
      "  heapstats watch --for 30min 4711 interval=1min growth.period=10min"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class WatchCommand implements Callable<Integer> {
  private static final long POLL_MILLIS = 1000;

  /** Somebody is looking, so it is quicker than a monitor that is left alone. */
  private static final String DEFAULTS = "interval=10s,growth.period=5min,record.limit=8m";

  @Parameters(index = "0", paramLabel = "PID", description = "The JVM's process.")
  long pid;

  @Parameters(
      index = "1..*",
      paramLabel = "NAME=VALUE",
      description = "Settings. Here interval is 10s by default, and growth.period 5min.")
  List<String> settings = new ArrayList<>();

  @Option(
      names = "--for",
      paramLabel = "TIME",
      description =
          "Ends after so long, as 90s or 30min. Otherwise it ends with the JVM, or on Ctrl-C.")
  String time = "";

  @Mixin Output output;
  @ParentCommand Main main;

  private Instant shown = Instant.MIN;
  private final Set<Object> told = new HashSet<>();
  private boolean hasGrown;

  @Override
  public Integer call() throws IOException, InterruptedException {
    long nanos =
        Options.read(output, "--for", time, (reader, name) -> reader.time(name, Long.MAX_VALUE));
    Map<String, String> all = Agent.parse(DEFAULTS);
    all.putAll(Agent.parse(Options.settings(output, settings)));
    if (all.containsKey("record.to")) {
      throw new ParameterException(
          output.spec.commandLine(), "watch keeps no recording. For one, use attach.");
    }
    try (Target target = new Target(main.jar, pid)) {
      target.ask(
          "watch", all.entrySet().stream().map(Object::toString).collect(Collectors.joining(",")));
      output.note("Watching JVM " + pid + " ...");
      long start = System.nanoTime();
      boolean goesOn = true;
      while (goesOn) {
        Thread.sleep(POLL_MILLIS);
        goesOn = target.access.isAlive() && System.nanoTime() - start < nanos;
        target.renewLease();
        printNews(target.access.folder());
      }
    }
    return hasGrown ? Main.FOUND : 0;
  }

  private void printNews(Path folder) throws IOException {
    Recording recording;
    try {
      recording = Recording.read(folder);
    } catch (IOException firstFrameIsBeingWritten) {
      return;
    }
    Report report = ShowCommand.events();
    List<HeapSnapshot> snapshots = recording.snapshots();
    HeapSnapshot last = snapshots.isEmpty() ? null : snapshots.get(snapshots.size() - 1);
    if (last != null && last.takenAt().isAfter(shown)) {
      shown = last.takenAt();
      report.add(
          shown.toString(),
          "snapshot",
          last.scope().name(),
          last.jvm().runId(),
          ShowCommand.line(last));
    }
    for (Alert alert : recording.alerts()) {
      if (told.add(alert)) {
        ShowCommand.add(report, alert);
        hasGrown |=
            alert.kind() == Alert.Kind.GROWTH || alert.kind() == Alert.Kind.GROWTH_OUTSIDE_HEAP;
      }
    }
    for (Incident it : recording.incidents()) {
      if (!it.isProvisional() && told.add(it.toString())) {
        report.add(
            it.time().toString(), "incident", it.kind().name(), it.jvm().runId(), "== " + it);
      }
    }
    if (!report.rows.isEmpty()) {
      output.print(report);
    }
  }
}
