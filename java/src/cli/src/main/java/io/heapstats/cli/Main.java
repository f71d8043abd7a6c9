package io.heapstats.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.heapstats.HeapStatsException;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.text.Text;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.jar.JarFile;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.ScopeType;

/** The root command. */
@Command(
    name = "heapstats",
    description = "Says what is on a JVM's heap, what keeps growing, and who holds it.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    usageHelpWidth = 100,
    subcommands = {
      PsCommand.class,
      SnapshotCommand.class,
      ProfileCommand.class,
      LeaksCommand.class,
      GraphCommand.class,
      ExploreCommand.class,
      WasteCommand.class,
      WatchCommand.class,
      AttachCommand.class,
      TopCommand.class,
      DiffCommand.class,
      GrowthCommand.class,
      CheckCommand.class,
      ShowCommand.class,
      ViewCommand.class,
      ReportCommand.class,
      DoctorCommand.class,
      HelpCommand.class
    },
    exitCodeListHeading = "%nExit codes:%n",
    exitCodeList = {
      "0:success",
      "1:check, diff --fail-over or watch has found growth, or check an OutOfMemoryError",
      "2:a wrong command or option",
      "3:a file cannot be read or written, or the JVM cannot be asked"
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  heapstats ps",
      "  heapstats profile 4711",
      "  heapstats leaks 4711",
      "  heapstats leaks java_pid4711.hprof",
      "  heapstats growth /var/log/heapstats",
      "",
      "Here heapstats stands for java -jar heapstats-cli.jar."
    })
public final class Main {
  static final int FOUND = 1;
  static final int FAILED = 3;

  /** This program's own jar, which it gives to other JVMs as an agent. */
  final Path jar;

  private Main(Path jar) {
    this.jar = jar;
  }

  public static void launch(Path jar, String[] args) throws IOException {
    PrintWriter out = new PrintWriter(new OutputStreamWriter(System.out, UTF_8));
    PrintWriter err = new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true);
    CommandLine line = commandLine(jar).setOut(out).setErr(err);
    try (JarFile file = new JarFile(jar.toFile())) {
      String version = file.getManifest().getMainAttributes().getValue("Implementation-Version");
      line.getCommandSpec().version("heapstats " + version);
    }
    int status = FAILED;
    try {
      status = line.execute(args);
    } catch (OutOfMemoryError e) {
      err.println("heapstats: This needs more memory. Start java with a larger -Xmx.");
    }
    out.flush();
    System.exit(status);
  }

  static CommandLine commandLine(Path jar) {
    return new CommandLine(new Main(jar))
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler(
            (failure, line, parsed) -> {
              line.getOut().flush();
              line.getErr().println("heapstats: " + Text.printable(words(failure)));
              return FAILED;
            });
  }

  private static String words(Throwable failure) {
    if (failure instanceof UncheckedIOException && failure.getCause() != null) {
      return words(failure.getCause());
    } else if (failure instanceof NoSuchFileException
        && ((NoSuchFileException) failure).getReason() == null) {
      return "There is no file or folder " + failure.getMessage() + ".";
    } else if (failure instanceof AccessDeniedException) {
      return "Permission is denied for " + failure.getMessage() + ".";
    }
    boolean isWorded =
        failure instanceof IOException
            || failure instanceof HeapStatsException
            || failure instanceof Failure;
    return isWorded ? String.valueOf(failure.getMessage()) : failure.toString();
  }
}
