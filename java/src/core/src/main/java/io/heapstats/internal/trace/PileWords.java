package io.heapstats.internal.trace;

import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;

/** Says in a few words who has a pile, and what is in it. */
public final class PileWords {
  private final LeakPath path;
  private final PileSearch pile;

  /** {@code path} must lead through a {@link Place}. */
  public PileWords(LeakPath path) {
    this.path = path;
    pile = Objects.requireNonNull(path.pile);
  }

  /** Its field, or what stands in for one. */
  public String holder() {
    Root root = path.root;
    long count = pile.place.count;
    String threads =
        root.thread == null
            ? ""
            : " \"" + (count > 1 ? Threads.likeName(root.thread) : root.thread) + "\"";
    if (pile.field().isPresent()) {
      String spread =
          count > 1 && pile.named == pile.holder ? " on " + Text.count(count, "thread") : "";
      return pile.has(Step.Kind.THREAD_LOCAL)
          ? "the ThreadLocal " + pile.field().get() + spread
          : pile.field().get();
    } else if (pile.has(Step.Kind.THREAD_LOCAL)) {
      return "the ThreadLocals of thread" + threads;
    } else if (pile.has(Step.Kind.VIRTUAL_STACK)) {
      return "a local variable of a virtual thread";
    }
    switch (root.kind) {
      case THREAD:
        return (count > 1 ? Text.count(count, "thread") : "thread") + threads;
      case FRAME:
      case CALLER:
        return (count > 1 ? Text.count(count, "local variable") : "a local variable")
            + (root.method == null ? "" : " in " + root.method);
      case CLASS:
        return "the static fields and the other data of " + Text.count(count, "loaded class");
      default:
        return root.kind.holder();
    }
  }

  /** Whether {@link #holder} is in the plural. */
  boolean isPlural() {
    RootKind kind = path.root.kind;
    boolean isCounted =
        kind == RootKind.THREAD || kind == RootKind.FRAME || kind == RootKind.CALLER;
    return !pile.field().isPresent()
        && !pile.has(Step.Kind.VIRTUAL_STACK)
        && (kind == RootKind.CLASS
            || pile.has(Step.Kind.THREAD_LOCAL)
            || (isCounted && pile.place.count > 1));
  }

  /**
   * If it is many threads, their name and where they wait, as {@code threads "evictor-N" that wait
   * in Client.evict}. It asks this JVM, so the path must be of this JVM and recent.
   */
  public Optional<String> threads() {
    if (pile.isOfVirtualThreads()) {
      return Optional.of("virtual threads" + Threads.ofVirtual());
    } else if (pile.isOfThreads()) {
      String name = Threads.likeName(Objects.requireNonNull(path.root.thread));
      return Optional.of("threads \"" + name + "\"" + Threads.waitOf(name));
    }
    return Optional.empty();
  }

  /** How many the {@link #threads} are. Virtual ones are the {@code entries} of a collection. */
  long threadCount(long entries) {
    return pile.isOfThreads() ? pile.place.threads : entries > 0 ? entries : pile.place.count;
  }

  /** As {@code , in 700 entries of com.shop.Order}. {@code entries} is 0 if that is not known. */
  public String contents(long entries) {
    Hop end = path.end();
    long atEnd = pile.place.instancesOf(end.type);
    boolean isCounted = entries > 1 && pile.isInCollection;
    String counted = isCounted ? Text.format(", in %,d entries", entries) : "";
    if (pile.isTheJvms() || pile.isOfVirtualThreads()) {
      return "";
    } else if (pile.isOfLoaders()) {
      return counted + Text.format(", with %,d loaders of the class %s", atEnd, end.type);
    } else if (isCounted) {
      String share =
          atEnd >= entries ? " of " : 2 * atEnd >= entries ? ", most of them " : ", such as ";
      Optional<String> kin = withKin(entries / 2);
      // A library's own class of entries says less than what those have in them.
      return counted
          + (kin.isPresent() && end.isApplicationClass() ? "" : share + end.type)
          + kin.orElse("");
    }
    boolean isTelling = atEnd > 1 && end.isApplicationClass();
    return withKin(Math.max(2, atEnd / 2))
        .orElseGet(() -> isTelling ? with(atEnd, end.type) : withLargest());
  }

  /**
   * Where the path ends in a class of the JDK's or of some library's, the application's class that
   * has the fewest instances among those with at least so many. The others are likely its parts.
   */
  private Optional<String> withKin(long least) {
    Hop end = path.end();
    // A lambda says less than what it has captured.
    String maker = end.isLambda() ? "java.lang" : ClassNames.packageOf(end.type, 2);
    if (end.isApplicationClass()
        && !end.isLambda()
        && pile.field()
            .map(it -> ClassNames.packageOf(ClassNames.ownerOf(it), 2))
            .map(maker::equals)
            .orElse(true)) {
      return Optional.empty();
    }
    return pile.place.contents.stream()
        .filter(row -> row.type.isApplications() && !row.type.isArray() && row.instances >= least)
        .filter(
            row ->
                !ClassNames.packageOf(row.type.name, 2).equals(maker)
                    && !Place.nameOf(row).equals(end.type))
        .min(
            Comparator.comparingLong((ClassCount row) -> row.instances)
                .thenComparing(row -> row.type.name.contains("$$")))
        .map(row -> with(row.instances, Place.nameOf(row)));
  }

  private String withLargest() {
    return pile.place.contents.stream()
        .findFirst()
        .filter(row -> row.instances > 0)
        .map(row -> with(row.instances, Place.nameOf(row)))
        .orElse("");
  }

  private static String with(long instances, String type) {
    return ", with " + Text.count(instances, "instance") + " of " + type;
  }
}
