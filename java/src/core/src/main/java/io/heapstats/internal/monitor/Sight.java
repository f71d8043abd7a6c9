package io.heapstats.internal.monitor;

import io.heapstats.internal.budget.Obstacle;
import io.heapstats.internal.jni.NativeMonitor;
import io.heapstats.internal.recording.Recorder;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Whether a monitor still looks at the heap, and if not, why. It tells the log and the recording of
 * each change. The monitor's thread writes, and any may read. Times are in milliseconds.
 */
public final class Sight {
  private static final long QUIET_MILLIS = 3_600_000;
  private static final long GRACE_MILLIS = 10_000;
  private static final long FULL_GRACE_MILLIS = 1000;
  private static final int KEPT_FAILURES = 16;

  /** It is made here, as even a literal takes room on the heap at its first use. */
  private final String whenFull =
      "The monitor is not looking, as the heap is nearly full and the application needs all that is"
          .concat(" left. It goes on when there is room again.");

  private final Recorder recorder;
  private final long interval;
  private final long[] quietUntil = new long[Obstacle.values().length];

  /** The places of the failures that have been logged lately. */
  private final List<String> logged = new ArrayList<>();

  private long loggedSince;
  private long judgedAt;
  private long hadRoomAt;
  private @Nullable Obstacle obstacle;
  private volatile @Nullable String blindness;
  private volatile @Nullable String failure;
  private long failedAt;

  public Sight(Recorder recorder, long interval, long now) {
    this.recorder = recorder;
    this.interval = interval;
    judgedAt = now;
    hadRoomAt = now;
    loggedSince = now;
    // The first call links the method, which a full heap has no room for.
    NativeMonitor.log(false, "A monitor has started.");
  }

  /** Null while it looks. */
  public @Nullable String blindness() {
    return blindness;
  }

  /** A recent failure of the monitor's own, if any. */
  public @Nullable String failure() {
    return failure;
  }

  public long judgedAt() {
    return judgedAt;
  }

  /** A snapshot has been judged. */
  public void judged(long now) {
    judgedAt = now;
    failure = now - failedAt > interval + GRACE_MILLIS ? null : failure;
    see();
  }

  /** Call it at each turn of the loop. It allocates nothing. */
  public void room(boolean isFull, long now) {
    if (!isFull) {
      hadRoomAt = now;
      if (obstacle == Obstacle.FULL_HEAP) {
        see();
      }
    } else if (now - hadRoomAt >= FULL_GRACE_MILLIS) {
      lose(Obstacle.FULL_HEAP, whenFull);
    }
  }

  /**
   * A snapshot was due and has not been judged. A budget that is spent for a while is no news, so
   * that counts only once the interval has passed.
   */
  public void missed(Obstacle why, String reason, long now) {
    boolean isUsual = why == Obstacle.PAUSE_BUDGET || why == Obstacle.NOT_REQUESTED;
    if (!isUsual || now - judgedAt > interval + GRACE_MILLIS) {
      lose(why, "The monitor is not looking, as " + reason);
    }
  }

  /** It logs each place of failure once in an hour. */
  public void failed(Throwable thrown, long now) {
    StackTraceElement[] frames = thrown.getStackTrace();
    String place = thrown.getClass().getName() + (frames.length == 0 ? "" : " at " + frames[0]);
    String text = "The monitor goes on after a failure: " + Text.printable(thrown.toString());
    failure = text;
    failedAt = now;
    if (now - loggedSince > QUIET_MILLIS) {
      logged.clear();
      loggedSince = now;
    }
    if (logged.size() < KEPT_FAILURES && !logged.contains(place)) {
      logged.add(place);
      NativeMonitor.log(true, text);
    }
  }

  @SuppressWarnings("EnumOrdinal") // A map would allocate.
  private void lose(Obstacle why, String text) {
    blindness = text;
    if (obstacle != why) {
      obstacle = why;
      recorder.setBlindness(text);
      if (System.currentTimeMillis() > quietUntil[why.ordinal()]) {
        quietUntil[why.ordinal()] = System.currentTimeMillis() + QUIET_MILLIS;
        NativeMonitor.log(true, text);
      }
    }
  }

  private void see() {
    if (obstacle != null) {
      obstacle = null;
      blindness = null;
      recorder.setBlindness(null);
    }
  }
}
