package io.heapstats;

import io.heapstats.internal.Text;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Why something is alive: a path to it from a root. Print it. It has names alone, and holds no
 * object or class of the application.
 */
public final class LeakTrace {
  /** Among the paths through one holder, the shortest that leads out of its collection is first. */
  static final Comparator<LeakTrace> MOST_TELLING =
      Comparator.comparing((LeakTrace trace) -> trace.path.endsInCollection())
          .thenComparing(trace -> !trace.path.end().isApplicationClass())
          .thenComparing(trace -> trace.steps().size());

  private static final int SHOWN_HOLDERS = 5;

  final LeakPath path;

  /** Of the objects at its end, without what they hold. */
  final long bytes;

  private final String headline;
  private final long count;
  private final long retainedBytes;
  private final List<LeakTrace> otherHolders;

  /** What the engine cannot see, or nothing. */
  private final String caveat;

  LeakTrace(
      String headline,
      LeakPath path,
      long count,
      long bytes,
      long retainedBytes,
      List<LeakTrace> otherHolders,
      String caveat) {
    this.headline = headline;
    this.path = path;
    this.count = count;
    this.bytes = bytes;
    this.retainedBytes = retainedBytes;
    this.otherHolders = Collections.unmodifiableList(otherHolders);
    this.caveat = caveat;
  }

  /** Where the path starts. */
  public LeakRoot root() {
    return path.root;
  }

  /** From the root to the object. The insides of a collection are one step. */
  public List<LeakStep> steps() {
    return path.steps;
  }

  /**
   * The steps with nothing folded but the links of a list. Of a longer path than 200 steps, one
   * step stands for the middle.
   */
  public List<LeakStep> rawSteps() {
    return Collections.unmodifiableList(Folding.raw(path.hops));
  }

  /**
   * The field to look at first, as {@code com.shop.Cache.orders}. Empty if the root itself is the
   * holder, such as a thread that runs on.
   */
  public Optional<String> field() {
    return path.field();
  }

  /** The kind of leak, with its fix, if the path is of a known kind. */
  public Optional<LeakCause> cause() {
    return Optional.ofNullable(path.cause);
  }

  /** The object's further holders, each of which keeps it alive alone. */
  public List<LeakTrace> otherHolders() {
    return otherHolders;
  }

  /** What the objects at its end keep alive, themselves included. */
  public long retainedBytes() {
    return retainedBytes;
  }

  /** How many like paths it stands for. */
  public long count() {
    return count;
  }

  /** Whether any of its holders needs a soft reference. */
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
