package io.heapstats.cli;

import io.heapstats.HeapProfile;
import io.heapstats.agent.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "profile",
    description =
        "Lists the fields that hold a running JVM's heap, beside a concurrent cycle or in one"
            + " pause.",
    footer = {
      "  heapstats profile 4711",
      "  heapstats profile 4711 -o monday.heapstats --pprof monday.pb.gz"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ProfileCommand implements Callable<Integer> {
  @Parameters(paramLabel = "PID", description = "The JVM's process.")
  long pid;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Also saves the profile, for diff, growth and view.")
  @Nullable Path file;

  @Option(
      names = "--pprof",
      paramLabel = "FILE",
      description = "Also saves it in the format of pprof.")
  @Nullable Path pprof;

  @Mixin RowLimit rows;
  @Mixin Output output;
  @ParentCommand Main main;

  @Override
  public Integer call() throws IOException {
    int limit = rows.limit(output);
    if (file != null && pprof != null && absolute(file).equals(absolute(pprof))) {
      throw new ParameterException(
          output.spec.commandLine(), "Give -o and --pprof different files.");
    }
    OutputFile.RESULT.requireReplaceable(file);
    OutputFile.PPROF.requireReplaceable(pprof);
    HeapProfile profile;
    try (Target target = new Target(main.jar, pid)) {
      output.note("Profiling the heap of JVM " + pid + " ...");
      Reply answer = target.ask("profile", "");
      if (!answer.note().isEmpty()) {
        output.note(answer.note());
      }
      profile = HeapProfile.read(target.request.profile());
    }
    output.print(HolderReports.top(profile, limit));
    if (file != null) {
      profile.writeTo(file);
      output.note("Saved to " + file + ".");
    }
    if (pprof != null) {
      profile.writePprof(pprof);
      output.note("Saved for pprof to " + pprof + ".");
    }
    return 0;
  }

  private static Path absolute(Path path) {
    return path.toAbsolutePath().normalize();
  }
}
