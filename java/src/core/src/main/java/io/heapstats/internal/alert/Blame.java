package io.heapstats.internal.alert;

import io.heapstats.internal.trace.Suspect;
import io.heapstats.internal.trace.Trace;
import org.jspecify.annotations.Nullable;

/** Who holds what an alert is about, or why that is not known. */
public final class Blame {
  /** No profile could be taken, or it has no answer. */
  public static final Blame NONE = new Blame(null, "");

  /** The profile has come too late, so a trace would blame whatever is left. */
  public static final Blame RELEASED =
      new Blame(null, "There is no trace, as most of it was released a moment later.");

  final @Nullable Trace trace;
  final String words;

  private Blame(@Nullable Trace trace, String words) {
    this.trace = trace;
    this.words = words;
  }

  /** A cache may fill up to a limit too, so it calls nothing a leak. */
  public static Blame of(Suspect suspect) {
    return new Blame(suspect.trace, suspect.neutral().toString());
  }
}
