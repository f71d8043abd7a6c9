package scenarios;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Objects;
import java.util.concurrent.Callable;

/**
 * The checks of a forked JVM. Each one's outcome is a file in {@code checks/}, empty if it passed,
 * so that the standard streams are left to the JVM and the library.
 */
public final class Scenario {
  private Scenario() {}

  /** Code that may throw. */
  public interface Action {
    void run() throws Exception;
  }

  public static void check(String behaviour, Action check) throws IOException {
    StringWriter failure = new StringWriter();
    try {
      check.run();
    } catch (Exception | AssertionError e) {
      e.printStackTrace(new PrintWriter(failure));
    }
    Files.createDirectories(Paths.get("checks"));
    Files.write(Paths.get("checks", behaviour), failure.toString().getBytes(UTF_8));
  }

  public static void equal(Object what, Object actual, Object expected) {
    holds(Objects.equals(actual, expected), what + " is " + actual + ", expected " + expected);
  }

  public static void equal(Object what, long actual, long expected) {
    holds(actual == expected, what + " is " + actual + ", expected " + expected);
  }

  public static void holds(boolean condition, Object failure) {
    if (!condition) {
      throw new AssertionError(failure);
    }
  }

  public static void fails(Class<? extends Exception> type, String message, Action action) {
    try {
      action.run();
    } catch (Exception e) {
      if (type.isInstance(e) && e.getMessage().contains(message)) {
        return;
      }
      throw new AssertionError("expected a " + type.getName() + " with " + message, e);
    }
    throw new AssertionError("nothing was thrown, expected " + message);
  }

  /** Waits for what another thread does. The fork's deadline ends a wait that is in vain. */
  public static void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(5);
    }
  }

  /** Ends the JVM, with a status that fails the test. */
  public static void abort(Thread thread, Throwable failure) {
    failure.printStackTrace(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true));
    Runtime.getRuntime().halt(3);
  }

  /** A failure in it aborts. */
  public static Thread daemon(Action action) {
    Thread thread =
        new Thread(
            () -> {
              try {
                action.run();
              } catch (Exception | AssertionError e) {
                abort(Thread.currentThread(), e);
              }
            });
    thread.setDaemon(true);
    thread.start();
    return thread;
  }
}
