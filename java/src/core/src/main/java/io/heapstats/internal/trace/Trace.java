package io.heapstats.internal.trace;

import io.heapstats.internal.text.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * A path, with what it keeps alive and its headline. The public {@code LeakTrace} explains each
 * part.
 */
public final class Trace {
  /** Among the paths through one holder, the shortest that leads out of its collection is first. */
  public static final Comparator<Trace> MOST_TELLING =
      Comparator.comparing((Trace trace) -> trace.path.endsInCollection())
          .thenComparing(trace -> !trace.path.end().isApplicationClass())
          .thenComparing(trace -> trace.path.steps.size());

  private static final int SHOWN_HOLDERS = 5;

  public final LeakPath path;
  public final long count;

  /** Of the objects at its end, without what they hold. */
  public final long bytes;

  public final long retainedBytes;
  public final List<Trace> otherHolders;

  private final String headline;

  /** What the engine cannot see, or nothing. */
  private final String caveat;

  public Trace(
      String headline,
      LeakPath path,
      long count,
      long bytes,
      long retainedBytes,
      List<Trace> otherHolders,
      String caveat) {
    this.headline = headline;
    this.path = path;
    this.count = count;
    this.bytes = bytes;
    this.retainedBytes = retainedBytes;
    this.otherHolders = Collections.unmodifiableList(otherHolders);
    this.caveat = caveat;
  }

  /** Without the word "leak" and its advice, where one look at the heap is all the evidence. */
  public String neutralText() {
    return Text.printable(headline) + "\n\n" + path.neutralLines();
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(Text.printable(headline)).append("\n\n").append(path);
    if (!otherHolders.isEmpty()) {
      text.append("\n\nFixing that is not enough. It has ");
      text.append(Text.count(otherHolders.size(), "other holder"));
      text.append(otherHolders.size() > SHOWN_HOLDERS ? ", among them:" : ":");
      otherHolders.stream().limit(SHOWN_HOLDERS).forEach(it -> text.append("\n\n").append(it.path));
    }
    return text.append(caveat.isEmpty() ? "" : "\n\n").append(caveat).toString();
  }
}
