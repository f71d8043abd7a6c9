package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.web.internal.Routes;
import io.heapstats.web.internal.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "report",
    description =
        "Writes the page of a recording, a graph or a heap dump as one HTML file, which needs no"
            + " server.",
    footer = {"  heapstats report /var/log/heapstats -o leak.html"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ReportCommand implements Callable<Integer> {
  @Mixin RecordedRun run;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write; heapstats.html by default.")
  Path file = Paths.get("heapstats.html");

  @Override
  public Integer call() throws IOException {
    if (file.toString().endsWith(".heapstats")
        || (Files.exists(file) && Files.isSameFile(file, run.path))) {
      throw new IOException(
          "The report would replace a recording. Give -o a name that ends in .html.");
    }
    OutputFile.REPORT.requireReplaceable(file);
    try (Source source = run.read();
        Progress progress = new Progress(run.path, run::note)) {
      Files.write(file, new Routes(source).report().getBytes(UTF_8));
    }
    run.note("The report is in " + file + ".");
    return 0;
  }
}
