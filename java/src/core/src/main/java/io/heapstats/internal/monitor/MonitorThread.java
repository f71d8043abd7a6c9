package io.heapstats.internal.monitor;

import io.heapstats.internal.trace.Threads;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * The thread of a monitor, which any copy of the library can ask for that monitor's {@link
 * Briefing}. The command line's agent has its own copy, and shares no class with the application's.
 * But it can list the threads, and both know the JDK's {@code Supplier}.
 */
public final class MonitorThread extends Thread implements Supplier<String> {
  private final Supplier<String> briefing;

  MonitorThread(Runnable work, Supplier<String> briefing) {
    super(work, "heapstats-monitor");
    this.briefing = briefing;
  }

  /** That of each monitor that runs in this JVM. */
  public static List<String> briefings() {
    return Threads.platform().stream()
        .filter(thread -> thread.getClass().getName().endsWith(".internal.monitor.MonitorThread"))
        .filter(Supplier.class::isInstance)
        .map(thread -> String.valueOf(((Supplier<?>) thread).get()))
        .collect(Collectors.toList());
  }

  @Override
  public String get() {
    return briefing.get();
  }
}
