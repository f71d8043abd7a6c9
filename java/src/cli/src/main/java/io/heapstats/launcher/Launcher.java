package io.heapstats.launcher;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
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

  public static void agentmain(@Nullable String options) {
    try {
      holdJarsOpen();
    } catch (IOException | RuntimeException anEarlierCopyIsGone) {
      // The agent itself does not depend on that.
    }
    premain(options);
  }

  /**
   * The JVM has added the agent's jar to the class path, and it may be a copy that is deleted soon.
   * Once the class loader and the cache of {@code jar:} URLs have it open, the application can
   * still read each manifest on its path, and no file that takes the name later gets onto it.
   */
  private static void holdJarsOpen() throws IOException {
    String name = Launcher.class.getName().replace('.', '/') + ".class";
    for (URL copy : Collections.list(ClassLoader.getSystemResources(name))) {
      URLConnection connection = copy.openConnection();
      connection.setUseCaches(true);
      connection.getInputStream().close();
    }
  }

  /** It throws nothing, as that would end a JVM that is starting. */
  public static synchronized void premain(@Nullable String options) {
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
