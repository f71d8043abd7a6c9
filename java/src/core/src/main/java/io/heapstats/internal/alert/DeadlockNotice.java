package io.heapstats.internal.alert;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** Words an alert of threads that wait for each other's locks. */
public final class DeadlockNotice {
  private static final int SHOWN_THREADS = 10;

  private DeadlockNotice() {}

  public static Notice of(List<ThreadInfo> threads) {
    String evidence =
        threads.stream()
            .limit(SHOWN_THREADS)
            .map(DeadlockNotice::waitOf)
            .collect(Collectors.joining("\n\n"));
    return Notice.of(AlertKind.DEADLOCK, threads.size() + " threads are in a deadlock.", evidence);
  }

  private static String waitOf(ThreadInfo thread) {
    String wait =
        Text.format(
            "thread \"%s\" waits for %s, which thread \"%s\" has",
            thread.getThreadName(), thread.getLockName(), thread.getLockOwnerName());
    return Text.printable(wait)
        + Text.frames(Messages.map(Arrays.asList(thread.getStackTrace()), DeadlockNotice::frame));
  }

  private static String frame(StackTraceElement frame) {
    String line = frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber();
    return frame.getClassName() + "." + frame.getMethodName() + line;
  }
}
