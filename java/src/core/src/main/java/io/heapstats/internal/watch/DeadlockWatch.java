package io.heapstats.internal.watch;

import io.heapstats.internal.alert.DeadlockNotice;
import io.heapstats.internal.alert.Notice;
import io.heapstats.internal.recording.IncidentKind;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Alerts when threads wait for each other's locks. */
final class DeadlockWatch {
  private static final int DEPTH = 8;

  private static final long CALM_MILLIS = 5000;
  private static final long CONFIRM_MILLIS = 1000;

  private final Alarm alarm;
  private final Set<Long> reported = new HashSet<>();
  private Set<Long> suspected = new HashSet<>();
  private long due;

  DeadlockWatch(Alarm alarm, long now) {
    this.alarm = alarm;
    this.due = now + CONFIRM_MILLIS;
  }

  /** A wait with a timeout can look like one for a moment, so it takes two looks. */
  void check(long now) {
    if (now < due) {
      return;
    }
    long[] found = ManagementFactory.getThreadMXBean().findDeadlockedThreads();
    long[] ids = found == null ? new long[0] : found;
    Set<Long> stuck = Arrays.stream(ids).boxed().collect(Collectors.toSet());
    reported.retainAll(stuck);
    stuck.removeAll(reported);
    if (!stuck.isEmpty() && suspected.containsAll(stuck)) {
      ThreadInfo[] threads = ManagementFactory.getThreadMXBean().getThreadInfo(ids, DEPTH);
      List<ThreadInfo> news =
          Arrays.stream(threads)
              .filter(it -> it != null && stuck.contains(it.getThreadId()))
              .collect(Collectors.toList());
      // One that merely queues behind a known deadlock is no new one.
      if (news.stream().anyMatch(it -> stuck.contains(it.getLockOwnerId()))) {
        Notice notice = DeadlockNotice.of(news);
        alarm.report(IncidentKind.DEADLOCK, notice.message());
        Set<Long> own = new HashSet<>(stuck);
        alarm.raise(notice, () -> !Collections.disjoint(reported, own));
      }
      reported.addAll(stuck);
      stuck.clear();
    }
    suspected = stuck;
    due = now + (stuck.isEmpty() ? CALM_MILLIS : CONFIRM_MILLIS);
  }
}
