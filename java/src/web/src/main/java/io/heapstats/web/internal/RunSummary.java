package io.heapstats.web.internal;

import static io.heapstats.web.internal.Json.object;

import io.heapstats.HeapSnapshot;
import io.heapstats.Incident;
import io.heapstats.JvmInfo;
import io.heapstats.Recording;
import io.heapstats.Results;
import io.heapstats.RunEnd;
import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** One run of a recording, as far as a reader needs to know it in order to choose. */
public final class RunSummary {
  /**
   * A run that says nothing of its end has died of an exhaustion that came so shortly before it.
   */
  private static final Duration LAST_GASP = Duration.ofMinutes(1);

  public final JvmInfo jvm;
  public final RunEnd end;

  /** Whether it has ended by an exhaustion, a kill or a crash. */
  public final boolean hasDied;

  /** How it has ended, in a few words. */
  public final String fate;

  RunSummary(Recording recording, JvmInfo jvm) {
    this.jvm = jvm;
    end = recording.endOf(jvm);
    boolean hasRunOut =
        end.kind() == RunEnd.Kind.EXHAUSTION
            || ((end.kind() == RunEnd.Kind.UNKNOWN || end.kind() == RunEnd.Kind.ABRUPT)
                && endsInExhaustion(recording.only(jvm), end));
    hasDied = hasRunOut || end.kind() == RunEnd.Kind.ABRUPT;
    String how =
        hasRunOut
            ? "died of an OutOfMemoryError"
            : hasDied
                ? "ended abruptly"
                : end.kind() == RunEnd.Kind.CLEAN
                    ? "ended cleanly"
                    : end.kind() == RunEnd.Kind.RUNNING ? "was still running" : "was last recorded";
    fate =
        how
            + " at "
            + Text.instant(end.time())
            + (hasDied && !hasRunOut
                ? ", by a kill or a crash, unless this is a copy from while it ran"
                : "");
  }

  /** In the order in which they began. */
  public static List<RunSummary> of(Recording recording) {
    return Messages.map(recording.runs(), jvm -> new RunSummary(recording, jvm));
  }

  private static boolean endsInExhaustion(Recording run, RunEnd end) {
    List<Incident> incidents = run.incidents();
    for (int i = incidents.size() - 1; i >= 0; i--) {
      Incident it = incidents.get(i);
      if (it.time().plus(LAST_GASP).isBefore(end.time())) {
        return false;
      } else if (IncidentFacts.isExhaustion(it.kind(), it.isProvisional())) {
        // A heap that has emptied afterwards is that of a JVM which went on.
        List<Long> times = Results.snapshotMillisOf(run);
        long full = it.snapshot().map(HeapSnapshot::totalBytes).orElse(0L);
        return IntStream.range(0, times.size())
            .filter(at -> times.get(at) > it.time().toEpochMilli())
            .allMatch(at -> run.snapshots().get(at).totalBytes() >= full / 2);
      }
    }
    return false;
  }

  Object view() {
    return object("id", jvm.runId(), "version", jvm.version(), "hasDied", hasDied, "fate", fate);
  }
}
