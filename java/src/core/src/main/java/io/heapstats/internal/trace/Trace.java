package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.text.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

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

  /** Whether there is evidence that it is a leak, beyond one look at the heap. */
  private final boolean isLeak;

  /** It calls its path a leak. Without evidence for that, use {@link #neutral}. */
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
    isLeak = true;
  }

  private Trace(Trace source, String headline, boolean isLeak) {
    this.headline = headline;
    this.isLeak = isLeak;
    path = source.path;
    count = source.count;
    bytes = source.bytes;
    retainedBytes = source.retainedBytes;
    otherHolders = Messages.map(source.otherHolders, it -> new Trace(it, it.headline, isLeak));
    caveat = source.caveat;
  }

  /** It says where memory is held, and blames nobody. One look cannot tell a leak from a cache. */
  public Trace neutral() {
    return new Trace(this, headline, false);
  }

  /** For growth, a failed assertion, a stopped loader or an exhaustion. */
  public Trace asLeak() {
    return new Trace(this, headline, true);
  }

  public Trace withHeadline(String headline) {
    return new Trace(this, headline, isLeak);
  }

  /** The path's cause, unless that presumes a leak for which there is no evidence. */
  public Optional<Cause> cause() {
    return Optional.ofNullable(path.cause).filter(cause -> isLeak || !cause.isCommonplace);
  }

  /** Its headline alone. */
  String asSentence() {
    return Text.printable(headline.replaceFirst(":$", "."));
  }

  private String markedLines() {
    String words = isLeak ? "the leak" : path.pile != null ? "it piles up here" : "it is held here";
    return PathText.of(path, path.leak, words);
  }

  private String advice() {
    String lead = isLeak ? "\n\n" : "\n\nIf that is more than it should be:\n";
    boolean isSoft = path.pile == null && path.cause != LeakPatterns.SOFT && path.isSoft();
    return cause().map(cause -> lead + cause).orElse("")
        + (isSoft ? "\n" + LeakPatterns.SOFT.description : "");
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder(Text.printable(headline)).append("\n\n");
    text.append(markedLines()).append(advice());
    if (!otherHolders.isEmpty()) {
      text.append(isLeak ? "\n\nFixing that is not enough. It has " : "\n\nIt has ");
      text.append(Text.count(otherHolders.size(), "other holder"));
      text.append(otherHolders.size() > SHOWN_HOLDERS ? ", among them:" : ":");
      otherHolders.stream()
          .limit(SHOWN_HOLDERS)
          .forEach(
              it ->
                  text.append("\n\n")
                      .append(it.markedLines())
                      .append(path.pile == null ? it.advice() : ""));
    }
    return text.append(caveat.isEmpty() ? "" : "\n\n").append(caveat).toString();
  }
}
