package io.heapstats;

import io.heapstats.internal.text.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** The state of a tracker's objects at one moment. Each is in exactly one of the three lists. */
public final class Census {
  private static final int SHOWN_LABELS = 10;

  private final List<String> reachable;
  private final List<String> unreachable;
  private final List<String> freed;
  private final long untrackedCount;
  private final Duration pause;
  private final Engine engine;

  Census(
      List<String> reachable,
      List<String> unreachable,
      List<String> freed,
      long untrackedCount,
      Duration pause,
      Engine engine) {
    this.reachable = Collections.unmodifiableList(reachable);
    this.unreachable = Collections.unmodifiableList(unreachable);
    this.freed = Collections.unmodifiableList(freed);
    this.untrackedCount = untrackedCount;
    this.pause = pause;
    this.engine = engine;
  }

  /** The labels of the objects that a full collection would keep, in the order of tracking. */
  public List<String> reachable() {
    return reachable;
  }

  /**
   * The labels of those that nothing holds, or only weakly, and that are still in the heap. {@link
   * Engine#PORTABLE} also puts here what only the JVM itself holds, such as a {@code ClassValue}'s.
   */
  public List<String> unreachable() {
    return unreachable;
  }

  /** The labels of those that the collector has freed. */
  public List<String> freed() {
    return freed;
  }

  /** How many other objects were reachable. */
  public long untrackedCount() {
    return untrackedCount;
  }

  /** How long the census stopped the application. */
  public Duration pause() {
    return pause;
  }

  /** The engine that took it. */
  public Engine engine() {
    return engine;
  }

  /** The counts, each with its first few labels. */
  @Override
  public String toString() {
    return Text.format(
        "%s\n%s\n%s\n%,d untracked (%s, paused %s)",
        line(reachable, "reachable"),
        line(unreachable, "unreachable"),
        line(freed, "freed"),
        untrackedCount,
        engine,
        Text.millis(pause));
  }

  private static String line(List<String> labels, String state) {
    String first = labels.stream().limit(SHOWN_LABELS).collect(Collectors.joining(", "));
    return Text.format("%,d %s", labels.size(), state)
        + (labels.isEmpty() ? "" : ": " + Text.printable(first))
        + (labels.size() > SHOWN_LABELS ? ", ..." : "");
  }
}
