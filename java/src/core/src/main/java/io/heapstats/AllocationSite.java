package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Text;
import java.util.List;

/** A place where objects were made that are still alive. It is known from samples. */
public final class AllocationSite {
  private static final int SHOWN_CALLERS = 3;

  private final List<String> frames;
  private final long bytes;
  private final long samples;

  AllocationSite(List<String> frames, long bytes, long samples) {
    this.frames = frames;
    this.bytes = bytes;
    this.samples = samples;
  }

  /** Up to 16, innermost first, each as {@code com.shop.Cart.add:12}. */
  public List<String> frames() {
    return frames;
  }

  /** An estimate of the bytes of those objects. */
  public long bytes() {
    return bytes;
  }

  /** How many of them were sampled. */
  public long samples() {
    return samples;
  }

  /** The position of the innermost frame that is not the JDK's; 0 if there is none. */
  int applicationFrame() {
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
