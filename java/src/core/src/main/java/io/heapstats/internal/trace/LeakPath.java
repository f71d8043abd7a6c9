package io.heapstats.internal.trace;

import io.heapstats.internal.schema.Via;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One path from a root, folded and diagnosed. */
public final class LeakPath {
  /** In place of a step's position, for the root. */
  static final int ROOT = -1;

  /** In place of a step's position, where there is none. */
  static final int NOWHERE = -2;

  private static final int STEPS_AT_AN_END = 10;

  public final Root root;

  /** The first hop leads to the root itself. There are none if the root is unknown. */
  final List<Hop> hops;

  public final List<Step> steps;
  public final @Nullable Cause cause;

  /** The position of the step to break. */
  private final int leak;

  /** The field in which a profile has found memory to pile up, if it has; empty for the root. */
  private final @Nullable String holder;

  LeakPath(Root root, List<Hop> hops) {
    this(root, hops, null);
  }

  public LeakPath(Root root, List<Hop> hops, @Nullable String holder) {
    this.holder = holder;
    this.root = root;
    this.hops = hops;
    this.steps = Collections.unmodifiableList(Folding.fold(hops));
    LeakPatterns.Match match = LeakPatterns.match(new PathSearch(root, hops, steps, holder));
    cause = match.cause;
    leak = match.position;
  }

  /** The steps with nothing folded but the links of a list. */
  public List<Step> rawSteps() {
    return Folding.raw(hops);
  }

  Hop end() {
    return hops.get(hops.size() - 1);
  }

  /** The same for paths that read alike, whichever thread and however long their lists. */
  public String form() {
    return form(steps.size());
  }

  /** The same for paths that one fix would break. */
  public String formUpToLeak() {
    if (leak == NOWHERE) {
      return form();
    }
    return isByWholeThread() ? root.toString() : form(leak + 1);
  }

  /** The last field up to the leak: one of the application's, if there is any. */
  public Optional<String> field() {
    if (holder != null) {
      return Optional.of(holder).filter(field -> !field.isEmpty());
    }
    List<Step> named = new ArrayList<>(leak == NOWHERE ? steps : steps.subList(0, leak + 1));
    named.removeIf(step -> step.field.isEmpty());
    Collections.reverse(named);
    return named.stream()
        .map(step -> step.field)
        .min(Comparator.comparing(field -> !ClassNames.isApplications(field)));
  }

  /** Whether the fix is to end the thread at its root. */
  boolean isByWholeThread() {
    return leak == ROOT && root.thread != null;
  }

  /** Whether it goes through a field that the class declares, or that its instances inherit. */
  public boolean goesThrough(String className, String field) {
    return IntStream.range(1, hops.size())
        .anyMatch(i -> hops.get(i).isField(hops.get(i - 1), className, field));
  }

  public boolean isSoft() {
    return hops.stream().anyMatch(hop -> hop.via == Via.SOFT);
  }

  /**
   * Whether it leads to a string literal. The JVM makes each literal when the code that has it
   * first runs or is compiled, and keeps it in an array for its class, so they cannot pile up
   * without end.
   */
  public boolean endsInLiteral() {
    int last = hops.size() - 1;
    int string = last > 0 && hops.get(last).owner.equals("java.lang.String") ? last - 1 : last;
    if (string < 1 || !hops.get(string).type.equals("java.lang.String")) {
      return false;
    }
    Hop pool = hops.get(string - 1);
    boolean isTheJvms = string == 1 ? root.kind == RootKind.JVM : pool.via == Via.JVM;
    return isTheJvms && pool.type.equals("java.lang.Object[]");
  }

  /** The same for paths through one collection. */
  public String formUpToCollection() {
    int length = 0;
    while (length < steps.size() && !steps.get(length).isInCollection()) {
      length++;
    }
    return form(length);
  }

  boolean endsInCollection() {
    return !steps.isEmpty() && steps.get(steps.size() - 1).kind == Step.Kind.COLLECTION_PART;
  }

  private String form(int length) {
    String start = root.kind + " " + root.method + " " + hops.get(0).type + hops.get(0).mirrored;
    return start
        + steps.stream()
            .limit(length)
            .map(it -> it.via + it.className())
            .collect(Collectors.toList());
  }

  /** The path on indented lines, and then its cause. */
  @Override
  public String toString() {
    boolean isSoft = cause != LeakPatterns.SOFT && isSoft();
    return lines(leak, "the leak")
        + (cause == null ? "" : "\n\n" + cause)
        + (isSoft ? "\n" + LeakPatterns.SOFT.description : "");
  }

  /** The path alone, with no step marked as the leak. */
  public String lines() {
    return lines(NOWHERE, "");
  }

  /** The path alone, with a mark that blames nobody. */
  String neutralLines() {
    return lines(leak, "it piles up here");
  }

  /** The path alone, with a mark on the step at {@code marked}. */
  private String lines(int marked, String words) {
    List<String> lines = new ArrayList<>();
    lines.add("  " + root + mark(ROOT, marked, words));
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
      lines.add("  -> " + steps.get(i) + mark(i, marked, words));
    }
    return String.join("\n", lines);
  }

  private static String mark(int position, int marked, String words) {
    return position == marked ? "   <- " + words : "";
  }
}
