package io.heapstats.cli;

import io.heapstats.web.internal.JdkServer;
import io.heapstats.web.internal.ServerSettings;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Collections;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "view",
    description = "Serves the page of a recording on loopback, until it is ended.",
    footer = {"  heapstats view /var/log/heapstats"})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ViewCommand implements Callable<Integer> {
  @Mixin RecordedRun run;

  @Option(names = "--port", paramLabel = "PORT", description = "By default any that is free.")
  String port = "0";

  @Override
  public Integer call() throws IOException, InterruptedException {
    ServerSettings settings =
        new ServerSettings(Collections.singletonMap("heapstats.web.port", port)::get);
    try (JdkServer server = new JdkServer(settings, run.read())) {
      PrintWriter out = run.spec.commandLine().getOut();
      out.println(server.uri());
      out.flush();
      run.note("Open that in a browser. Ctrl-C ends it.");
      Thread.currentThread().join();
    }
    return 0;
  }
}
