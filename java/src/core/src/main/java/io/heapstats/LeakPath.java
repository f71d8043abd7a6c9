package io.heapstats;

import io.heapstats.internal.ClassNames;
import io.heapstats.internal.Text;
import io.heapstats.internal.schema.Via;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One path from a root, folded and diagnosed. */
final class LeakPath {
  /** In place of a step's position. */
  static final int ROOT = -1;

  static final int NOWHERE = -2;

  private static final int STEPS_AT_AN_END = 10;

  final LeakRoot root;

  /** The root's own is the first. None if the root is unknown. */
  final List<Hop> hops;

  final List<LeakStep> steps;
  final @Nullable LeakCause cause;

  /** The position of the step to break. */
  private final int leak;

  LeakPath(LeakRoot root, List<Hop> hops) {
    this.root = root;
    this.hops = hops;
    this.steps = Collections.unmodifiableList(Folding.fold(hops));
    LeakPatterns.Match match = LeakPatterns.match(root, hops, steps);
    cause = match.cause;
    leak = match.position;
  }

  Hop end() {
    return hops.get(hops.size() - 1);
  }

  /** The same for paths that read alike, whichever thread and however long their lists. */
  String form() {
    return form(steps.size());
  }

  /** The same for paths that one fix would break. */
  String formUpToLeak() {
    if (leak == NOWHERE) {
      return form();
    }
    return isByWholeThread() ? root.toString() : form(leak + 1);
  }

  /** The last field up to the leak: one of the application's, if there is any. */
  Optional<String> field() {
    List<LeakStep> named = new ArrayList<>(leak == NOWHERE ? steps : steps.subList(0, leak + 1));
    named.removeIf(step -> !step.field().isPresent());
    Collections.reverse(named);
    return named.stream()
        .map(step -> step.field().get())
        .min(Comparator.comparing(field -> !ClassNames.isApplications(field)));
  }

  /** Whether the fix is to end the thread at its root. */
  boolean isByWholeThread() {
    return leak == ROOT && root.thread().isPresent();
  }

  boolean isSoft() {
    return hops.stream().anyMatch(hop -> hop.via == Via.SOFT);
  }

  /**
   * Whether it leads to a string literal. The JVM makes each literal when the code that has it
   * first runs or is compiled, and keeps it in an array for its class, so they cannot pile up
   * without end.
   */
  boolean endsInLiteral() {
    int last = hops.size() - 1;
    int string = last > 0 && hops.get(last).owner.equals("java.lang.String") ? last - 1 : last;
    if (string < 1 || !hops.get(string).type.equals("java.lang.String")) {
      return false;
    }
    Hop pool = hops.get(string - 1);
    boolean isTheJvms = string == 1 ? root.kind() == LeakRoot.Kind.JVM : pool.via == Via.JVM;
    return isTheJvms && pool.type.equals("java.lang.Object[]");
  }

  /** The same for paths through one collection. */
  String formUpToCollection() {
    int length = 0;
    while (length < steps.size() && !steps.get(length).isInCollection()) {
      length++;
    }
    return form(length);
  }

  boolean endsInCollection() {
    return !steps.isEmpty() && steps.get(steps.size() - 1).kind == LeakStep.Kind.COLLECTION_PART;
  }

  private String form(int length) {
    String start =
        root.kind() + " " + root.method() + " " + hops.get(0).type + hops.get(0).mirrored;
    return start
        + steps.stream()
            .limit(length)
            .map(it -> it.via() + it.className())
            .collect(Collectors.toList());
  }

  /** The path on indented lines, and then its cause. */
  @Override
  public String toString() {
    boolean isSoft = cause != LeakPatterns.SOFT && isSoft();
    return lines(leak)
        + (cause == null ? "" : "\n\n" + cause)
        + (isSoft ? "\n" + LeakPatterns.SOFT.description() : "");
  }

  /** The path alone, with a mark on the step at {@code marked}. */
  String lines(int marked) {
    List<String> lines = new ArrayList<>();
    lines.add("  " + root + mark(ROOT, marked));
    long hidden = 0;
    for (int i = 0; i < steps.size(); i++) {
      boolean isNearAnEnd = i < STEPS_AT_AN_END || i >= steps.size() - STEPS_AT_AN_END;
      if (!isNearAnEnd && Math.abs(i - marked) > 1 && steps.size() > 2 * STEPS_AT_AN_END + 1) {
        hidden += steps.get(i).hops.stream().mapToLong(hop -> hop.repeats).sum();
        continue;
      }
      if (hidden > 0) {
        lines.add("  ... " + Text.count(hidden, "more reference"));
      }
      hidden = 0;
      lines.add("  -> " + steps.get(i) + mark(i, marked));
    }
    return String.join("\n", lines);
  }

  private static String mark(int position, int marked) {
    return position == marked ? "   <- the leak" : "";
  }
}
