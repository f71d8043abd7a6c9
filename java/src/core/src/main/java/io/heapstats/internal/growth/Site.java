package io.heapstats.internal.growth;

import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.List;

/** A stack at which sampled objects were made that are still alive. */
public final class Site {
  private static final int SHOWN_CALLERS = 3;

  public final List<String> frames;
  public final long bytes;
  public final long samples;

  public Site(List<String> frames, long bytes, long samples) {
    this.frames = frames;
    this.bytes = bytes;
    this.samples = samples;
  }

  /** The position of the innermost frame that is not the JDK's; 0 if there is none. */
  public int applicationFrame() {
    for (int i = 0; i < frames.size(); i++) {
      if (ClassNames.isApplications(frames.get(i))) {
        return i;
      }
    }
    return 0;
  }

  /** Up to the application's own frame, and a few of its callers. */
  @Override
  public String toString() {
    int shown = Math.min(frames.size(), applicationFrame() + 1 + SHOWN_CALLERS);
    return Text.format(
        "about %s, by %s%s",
        Text.bytes(bytes), Text.count(samples, "sample"), Text.frames(frames.subList(0, shown)));
  }
}
