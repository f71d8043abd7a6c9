package io.heapstats.internal.watch;

import io.heapstats.internal.budget.HeapRoom;
import io.heapstats.internal.events.Daemons;
import io.heapstats.internal.failure.Failure;
import io.heapstats.internal.jni.Native;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Writes alerts to the log that the application already has. It sets up no logging of its own, and
 * holds no class of the application's.
 */
final class ApplicationLog {
  private static final String NAME = "io.heapstats";

  /** The class that makes loggers, and the interface of those. Their methods have like names. */
  private static final String[][] FACADES = {
    {"org.slf4j.LoggerFactory", "org.slf4j.Logger"},
    {"org.apache.logging.log4j.LogManager", "org.apache.logging.log4j.Logger"},
  };

  /** A class of the application's logging that fails to initialize would stay broken for good. */
  private static final long ROOM_BYTES = 1 << 20;

  private static final int QUEUED = 100;

  /** That of the thread which starts the monitor. */
  private final WeakReference<@Nullable ClassLoader> application =
      new WeakReference<>(Thread.currentThread().getContextClassLoader());

  /**
   * The application's log may block. The thread for it lasts only while there is something to
   * write.
   */
  private final Executor writer =
      new ThreadPoolExecutor(
          0,
          1,
          0,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(QUEUED),
          Daemons.named("heapstats-log"),
          new ThreadPoolExecutor.DiscardOldestPolicy());

  /** It does not block. */
  void send(String message) {
    try {
      writer.execute(() -> warnIfPossible(message));
    } catch (OutOfMemoryError noThread) {
      // The library's own log has the alert.
    }
  }

  private void warnIfPossible(String message) {
    try {
      warn(message);
    } catch (Failure | OutOfMemoryError heapHasFilledMeanwhile) {
      // Likewise.
    }
  }

  private void warn(String message) {
    if (!HeapRoom.fits(ROOM_BYTES)) {
      return;
    }
    ClassLoader loader =
        Optional.ofNullable(application.get()).orElse(ApplicationLog.class.getClassLoader());
    // Containers choose the log of one application by this.
    Thread.currentThread().setContextClassLoader(loader);
    if (Arrays.stream(FACADES).noneMatch(facade -> warnThrough(facade, loader, message))
        && hasHandlerBeyondStderr()) {
      Logger.getLogger(NAME).logp(Level.WARNING, NAME, "alert", message);
    }
  }

  /** False if the application lacks that facade, or it would drop the message. */
  private static boolean warnThrough(
      String[] facade, @Nullable ClassLoader loader, String message) {
    try {
      Class<?> type = Class.forName(facade[1], false, loader);
      if (Native.subclassesOfId(Native.idOf(type)).length == 0) {
        // It is merely on the class path, and its first use would complain of having no backend.
        return false;
      }
      Object logger =
          Class.forName(facade[0], true, loader)
              .getMethod("getLogger", String.class)
              .invoke(null, NAME);
      type.getMethod("warn", String.class).invoke(logger, message);
      return Boolean.TRUE.equals(type.getMethod("isWarnEnabled").invoke(logger));
    } catch (ReflectiveOperationException | LinkageError absentOrBroken) {
      return false;
    }
  }

  /**
   * The library's own log has stderr already. Asking {@code java.util.logging} itself would
   * initialize it, perhaps before the application has chosen its manager.
   */
  private static boolean hasHandlerBeyondStderr() {
    List<String> toStderr =
        Arrays.asList("java.util.logging.ConsoleHandler", "java.util.logging.StreamHandler");
    return Arrays.stream(Native.subclassesOfName("java.util.logging.Handler"))
        .anyMatch(type -> type != null && !toStderr.contains(type.getName()));
  }
}
