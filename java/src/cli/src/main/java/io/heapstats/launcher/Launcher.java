package io.heapstats.launcher;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.jspecify.annotations.Nullable;

/** The jar's entry points. Each runs the rest of the jar in a class loader of its own. */
public final class Launcher {
  private static @Nullable ClassLoader forAgents;

  private Launcher() {}

  public static void main(String[] args) throws Exception {
    // JDK 8 has the attach API in a jar of its own.
    Path tools = Paths.get(System.getProperty("java.home")).resolveSibling("lib/tools.jar");
    URL[] more = Files.exists(tools) ? new URL[] {tools.toUri().toURL()} : new URL[0];
    new InnerLoader(jar(), more, ClassLoader.getSystemClassLoader())
        .loadClass("io.heapstats.cli.Main")
        .getMethod("launch", Path.class, String[].class)
        .invoke(null, jar(), args);
  }

  public static void premain(@Nullable String options) {
    agentmain(options);
  }

  /** It throws nothing, as that would end a JVM that is starting. */
  public static synchronized void agentmain(@Nullable String options) {
    try {
      if (forAgents == null) {
        forAgents =
            new InnerLoader(jar(), new URL[0], ClassLoader.getSystemClassLoader().getParent());
      }
      forAgents
          .loadClass("io.heapstats.agent.Agent")
          .getMethod("run", String.class)
          .invoke(null, options == null ? "" : options);
    } catch (InvocationTargetException e) {
      complain(e.getTargetException());
    } catch (ReflectiveOperationException
        | IOException
        | URISyntaxException
        | RuntimeException
        | LinkageError e) {
      complain(e);
    }
  }

  private static void complain(Throwable failure) {
    boolean isWorded = failure.getClass().getName().equals("io.heapstats.HeapStatsException");
    System.err.println(
        "heapstats: The agent is off. " + (isWorded ? failure.getMessage() : failure));
  }

  private static Path jar() throws URISyntaxException {
    return Paths.get(Launcher.class.getProtectionDomain().getCodeSource().getLocation().toURI());
  }
}
