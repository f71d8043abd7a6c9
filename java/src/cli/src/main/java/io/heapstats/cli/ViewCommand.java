package io.heapstats.cli;

import io.heapstats.HeapStatsException;
import io.heapstats.web.internal.JdkServer;
import io.heapstats.web.internal.ServerSettings;
import io.heapstats.web.internal.Source;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.Collections;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "view",
    description =
        "Serves the page of a recording, a graph or a heap dump on loopback, until it is ended.",
    footer = {
      "  heapstats view /var/log/heapstats",
      "  heapstats view today.hprof --since yesterday.heapgraph"
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ViewCommand implements Callable<Integer> {
  private static final int MAX_PORT = 65_535;

  @Mixin RecordedRun run;

  @Option(names = "--port", paramLabel = "PORT", description = "By default any that is free.")
  int port;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (port < 0 || port > MAX_PORT) {
      throw new ParameterException(
          run.spec.commandLine(), "--port must be from 0 to " + MAX_PORT + ".");
    }
    try (JdkServer server = serve()) {
      PrintWriter out = run.spec.commandLine().getOut();
      out.println(server.uri());
      out.flush();
      run.note("Open that in a browser. Ctrl-C ends it.");
      Thread.currentThread().join();
    }
    return 0;
  }

  private JdkServer serve() throws IOException {
    Source source = run.read();
    try {
      return new JdkServer(
          new ServerSettings(Collections.singletonMap("heapstats.web.port", "" + port)::get),
          source);
    } catch (HeapStatsException e) {
      throw new IOException(
          "Cannot listen on port "
              + port
              + ", which is taken or reserved. Give another --port, or none.",
          e);
    }
  }
}
