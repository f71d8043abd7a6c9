package io.heapstats.internal.profile;

import io.heapstats.internal.schema.Via;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.LeakPath;
import io.heapstats.internal.trace.OwnObjects;
import io.heapstats.internal.trace.PileWords;
import io.heapstats.internal.trace.Place;
import io.heapstats.internal.trace.RootKind;
import io.heapstats.internal.trace.Suspect;
import io.heapstats.internal.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The objects that pile up in one field, or at one kind of root, in each profile of a tree. Where a
 * method takes the moment {@code since}, it gives what has been gained from then to the latest.
 */
public final class Pile {
  /** In place of a moment, for all that the latest profile has. */
  public static final int EVER = -1;

  /** A trace keeps so many classes, to say what piles up. */
  private static final int KEPT_CLASSES = 16;

  private static final int MOST_SITES = 5;

  /** A trace leads to the application's class unless something else has so many times its bytes. */
  private static final int APPLICATION_WEIGHT = 8;

  /** The field as {@code com.shop.Cache.orders}, or the root in words. */
  public final String name;

  private final Attribution attribution;
  private final int last;
  private final List<PathNode> nodes = new ArrayList<>();
  private final long[] bytes;
  private final long[] softBytes;
  private final long[] instances;

  Pile(Attribution attribution, String name) {
    this.attribution = attribution;
    this.name = name;
    last = attribution.tree.moments - 1;
    bytes = new long[last + 1];
    softBytes = new long[last + 1];
    instances = new long[last + 1];
  }

  void add(PathNode node) {
    nodes.add(node);
    for (int moment = 0; moment <= last; moment++) {
      bytes[moment] += node.bytes(moment);
      softBytes[moment] += node.isSoft ? node.bytes(moment) : 0;
      instances[moment] += node.instances(moment);
    }
  }

  /** Empty if the root itself is the holder. */
  public Optional<String> field() {
    return Optional.ofNullable(attribution.fieldOf(nodes.get(0)));
  }

  /** Whether its holder is a field of the JDK's, or what the JVM keeps for classes and itself. */
  public boolean isJdks() {
    RootKind root = nodes.get(0).root.kind;
    return field()
        .map(it -> !ClassNames.isApplications(it))
        .orElse(root == RootKind.JVM || root == RootKind.CLASS);
  }

  public long bytes(int moment) {
    return bytes[moment];
  }

  /** Without what only soft references hold. */
  public long strongBytes(int moment) {
    return bytes[moment] - softBytes[moment];
  }

  public long gain(int since) {
    return change(moment -> bytes[moment], since);
  }

  public long strongGain(int since) {
    return change(this::strongBytes, since);
  }

  public long instancesGained(int since) {
    return change(moment -> instances[moment], since);
  }

  private long change(IntToLongFunction figure, int since) {
    return figure.applyAsLong(last) - (since == EVER ? 0 : figure.applyAsLong(since));
  }

  /** Each class that has changed, from the most bytes gained to the most lost. */
  public List<ClassCount> classes(int since) {
    Map<String, ClassCount> byName = new LinkedHashMap<>();
    for (PathNode node : nodes) {
      if (node.type != null) {
        byName.merge(
            node.hop.type,
            new ClassCount(
                node.type, change(node::ownInstances, since), change(node::ownBytes, since)),
            (a, b) -> new ClassCount(a.type, a.instances + b.instances, a.bytes + b.bytes));
      }
    }
    return byName.values().stream()
        .filter(row -> row.bytes != 0 || row.instances != 0)
        .sorted(Comparator.comparingLong(row -> -row.bytes))
        .collect(Collectors.toList());
  }

  /** Where the samples among its objects were made, most bytes first. */
  public List<Site> sites() {
    List<Site> sites = new ArrayList<>();
    nodes.forEach(node -> sites.addAll(node.sites));
    return Site.byLine(sites).stream().limit(MOST_SITES).collect(Collectors.toList());
  }

  /**
   * The path that has most of its change, from the root to what the field's collection contains. It
   * calls a gain a leak, and blames nobody for a size.
   */
  public Trace trace(int since) {
    long gain = gain(since);
    Map<PathNode, Long> weights = new HashMap<>();
    for (int i = nodes.size() - 1; i >= 0; i--) {
      PathNode node = nodes.get(i);
      long weight =
          weights.merge(node, (gain < 0 ? -1 : 1) * change(node::bytes, since), Long::sum);
      if (!isStart(node)) {
        weights.merge(Objects.requireNonNull(node.parent), weight, Long::sum);
      }
    }
    Comparator<PathNode> byWeight = Comparator.comparingLong(it -> weights.getOrDefault(it, 0L));
    PathNode start = nodes.stream().filter(this::isStart).max(byWeight).get();
    PathNode end = start;
    for (PathNode next = end; next != null; next = onwards(end, weights)) {
      end = next;
    }
    long count = start.ownInstances(last);
    long threads = start.parent == null && start.root.kind == RootKind.THREAD ? count : 0;
    Place place =
        new Place(
            start.hops().size() - 1, count, threads, field().orElse(""), gainedClasses(since));
    LeakPath path = new LeakPath(end.root, end.hops(), place);
    String headline =
        Text.format(
            "%s %s %s%s:",
            threads > 1 ? "The memory of " + new PileWords(path).holder() : name,
            since == EVER ? (threads > 1 ? "is" : "holds") : gain < 0 ? "has lost" : "has gained",
            Text.bytes(Math.abs(gain)),
            gain < 0 ? "" : new PileWords(path).contents(0));
    Trace trace =
        new Trace(
            headline,
            path,
            Math.max(1, end.ownInstances(last)),
            end.ownBytes(last),
            bytes(last),
            Collections.emptyList(),
            "");
    return since == EVER ? trace.neutral() : trace;
  }

  private List<ClassCount> gainedClasses(int since) {
    return classes(since).stream()
        .filter(row -> row.bytes > 0)
        .limit(KEPT_CLASSES)
        .collect(Collectors.toList());
  }

  private boolean isStart(PathNode node) {
    return attribution.startOf(node).position == node.position;
  }

  /** The next step inside the collection that {@code node} is a part of, if it is. */
  private @Nullable PathNode onwards(PathNode node, Map<PathNode, Long> weights) {
    if (node.hop.type.equals(String.class.getName()) || node.hop.via == Via.LOADER) {
      return null;
    }
    ToLongFunction<PathNode> weight =
        it -> weights.getOrDefault(it, 0L) * (it.hop.isApplicationClass() ? APPLICATION_WEIGHT : 1);
    // What a class keeps for itself says nothing of the leak, but its loader does.
    return node.children().stream()
        .filter(child -> node.hop.via != Via.CLASS || child.hop.via == Via.LOADER)
        .filter(child -> weight.applyAsLong(child) > 0)
        .max(Comparator.comparingLong(weight))
        .filter(child -> attribution.fieldOf(child) == null)
        .orElse(null);
  }

  /** Its trace, with the classes that have gained most. */
  public Suspect suspect(int since) {
    return new Suspect(trace(since), gainedClasses(since));
  }

  /** Whether it is the library's own. */
  public boolean isOwn(int since) {
    return OwnObjects.areBehind(trace(since).path);
  }
}
