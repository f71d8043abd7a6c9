package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.trace.Trace;
import java.util.List;
import java.util.Optional;

/**
 * Why something is alive: a path to it from a root. Print it. It has names alone, and holds no
 * object or class of the application.
 */
public final class LeakTrace {
  private final Trace trace;
  private final LeakRoot root;
  private final List<LeakStep> steps;
  private final List<LeakTrace> otherHolders;

  LeakTrace(Trace trace) {
    this.trace = trace;
    root = new LeakRoot(trace.path.root);
    steps = Messages.map(trace.path.steps, LeakStep::new);
    otherHolders = Messages.map(trace.otherHolders, LeakTrace::new);
  }

  /** Where the path starts. */
  public LeakRoot root() {
    return root;
  }

  /** From the root to the object. The insides of a collection are one step. */
  public List<LeakStep> steps() {
    return steps;
  }

  /**
   * The steps with nothing folded but the links of a list. Of a longer path than 200 steps, one
   * step stands for the middle.
   */
  public List<LeakStep> rawSteps() {
    return Messages.map(trace.path.rawSteps(), LeakStep::new);
  }

  /**
   * The field to look at first, as {@code com.shop.Cache.orders}. Empty if the root itself is the
   * holder, such as a thread that runs on.
   */
  public Optional<String> field() {
    return trace.path.field();
  }

  /** The kind of leak that it is or would be, with its fix, if the path is of a known kind. */
  public Optional<LeakCause> cause() {
    return trace.cause().map(LeakCause::new);
  }

  /** The object's further holders, each of which keeps it alive alone. */
  public List<LeakTrace> otherHolders() {
    return otherHolders;
  }

  /** What the objects at its end keep alive, themselves included. */
  public long retainedBytes() {
    return trace.retainedBytes;
  }

  /** How many like paths it stands for. */
  public long count() {
    return trace.count;
  }

  /** The headline, the path with its cause, and the other holders. */
  @Override
  public String toString() {
    return trace.toString();
  }
}
