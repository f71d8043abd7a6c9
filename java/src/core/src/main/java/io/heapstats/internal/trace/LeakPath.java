package io.heapstats.internal.trace;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.text.ClassNames;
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

  public final Root root;

  /** The first hop leads to the root itself. There are none if the root is unknown. */
  final List<Hop> hops;

  public final List<Step> steps;
  public final @Nullable Cause cause;

  /** The position of the step to break. */
  final int leak;

  /** Null unless it leads through a place where memory piles up. */
  final @Nullable PileSearch pile;

  /** {@code place} is null for the path to one object, or to the instances of a class. */
  public LeakPath(Root root, List<Hop> hops, @Nullable Place place) {
    this.root = root;
    this.hops = hops;
    this.steps = Collections.unmodifiableList(Folding.fold(hops));
    if (place == null) {
      LeakPatterns.Match match = LeakPatterns.match(new PathSearch(root, hops, steps));
      pile = null;
      cause = match.cause;
      leak = match.position;
    } else {
      pile = new PileSearch(root, hops, steps, place);
      cause =
          PilePatterns.causeOf(
              pile, LeakPatterns.causeOfPile(new PathSearch(root, hops, steps, pile)));
      leak = pile.marked;
    }
  }

  /**
   * The same path with no diagnosis, and with the step marked that has the hop at that position.
   */
  LeakPath(LeakPath path, int hop) {
    root = path.root;
    hops = path.hops;
    steps = path.steps;
    cause = null;
    pile = null;
    leak =
        IntStream.range(0, steps.size())
            .filter(i -> steps.get(i).hops.contains(hops.get(hop)))
            .findFirst()
            .orElse(ROOT);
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
    if (pile != null) {
      return pile.field();
    }
    List<Step> named = new ArrayList<>(leak == NOWHERE ? steps : steps.subList(0, leak + 1));
    named.removeIf(step -> step.field.isEmpty());
    Collections.reverse(named);
    return named.stream()
        .map(step -> step.field)
        .min(Comparator.comparing(field -> !ClassNames.isApplications(field)));
  }

  /** The reference to break, or the root. */
  Hop markedHop() {
    return leak == NOWHERE ? end() : leak == ROOT ? hops.get(0) : steps.get(leak).end();
  }

  /** Whether class loaders pile up in it. */
  public boolean isOfLoaders() {
    return pile != null && pile.isOfLoaders();
  }

  /** Whether threads do. */
  public boolean isOfThreads() {
    return pile != null && pile.isOfThreads();
  }

  /**
   * Whether it may be a cache that has something for each class while that is loaded: one of the
   * JDK's, or one with weak keys.
   */
  public boolean mayFollowClasses() {
    return pile != null
        && !pile.isOfLoaders()
        && (pile.isTheJvms()
            || field().filter(it -> !ClassNames.isApplications(it)).isPresent()
            || pile.has(Step.Kind.CLASS_VALUE)
            || pile.has(hop -> Jdk.WEAK_MAP_VALUE_FIELDS.contains(hop.field)));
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

  /** The path alone, on indented lines, with no step marked. */
  public String lines() {
    return PathText.of(this, NOWHERE, "");
  }
}
