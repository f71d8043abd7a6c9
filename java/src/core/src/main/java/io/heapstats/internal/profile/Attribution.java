package io.heapstats.internal.profile;

import io.heapstats.internal.jdk.Jdk;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.trace.Hop;
import io.heapstats.internal.trace.Root;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each path of a tree to the field in which its objects pile up.
 *
 * <p>A path goes through many fields, as in {@code Shop.sessions}, then {@code Session.history}.
 * The later field takes over where it is the one that multiplies the objects. In one profile, that
 * is where each session has more entries than there are sessions. Between profiles, it is where the
 * bytes of each session have changed by a larger factor than their number.
 */
public final class Attribution {
  public final PathTree tree;
  private final int last;
  private final Part[] parts;
  private final List<Pile> piles;

  /** What it has found out about one path. */
  private static final class Part {
    /** The field that it goes through last, if that is one which a person would name. */
    @Nullable String field;

    /** Whether the last field that a person would name, up to here, is the application's. */
    boolean isInApplication;

    /** The most objects that it has had at its end. */
    long peak;

    /** The most that it or a path beyond it has had, before the next field with a name. */
    long widest;

    /**
     * How many links the list or tree has that it is a part of. The first few have paths of their
     * own, and are no less a part of it for that.
     */
    long links;

    /** As how many paths it counts, if it is one of many new ones in a collection. */
    double crowd = 1;

    /** The first path of its pile on the way to it. */
    PathNode start;

    /** How many objects have the field of that pile. */
    long holders;

    Part(PathNode node) {
      start = node;
    }
  }

  public Attribution(PathTree tree) {
    this.tree = tree;
    last = tree.moments - 1;
    List<PathNode> nodes = tree.nodes();
    parts = nodes.stream().map(Part::new).toArray(Part[]::new);
    nodes.forEach(this::name);
    for (int i = nodes.size() - 1; i >= 0; i--) {
      measure(nodes.get(i));
    }
    Map<String, Pile> byName = new LinkedHashMap<>();
    for (PathNode node : nodes) {
      assign(node);
      PathNode start = startOf(node);
      byName.computeIfAbsent(nameOf(start), name -> new Pile(this, name)).add(node);
    }
    piles = Collections.unmodifiableList(new ArrayList<>(byName.values()));
  }

  /** {@code profiles} are oldest first. */
  public static Attribution of(List<ProfileContent> profiles) {
    return new Attribution(new PathTree(profiles));
  }

  /** Those that have anything in the latest profile, most bytes first. */
  public List<Pile> largest() {
    return piles.stream()
        .filter(pile -> pile.bytes(last) > 0)
        .sorted(Comparator.comparingLong(pile -> -pile.bytes(last)))
        .collect(Collectors.toList());
  }

  /** Those that have changed since that moment, from the most bytes gained to the most lost. */
  public List<Pile> changedSince(int moment) {
    return piles.stream()
        .filter(pile -> pile.gain(moment) != 0 || pile.instancesGained(moment) != 0)
        .sorted(Comparator.comparingLong(pile -> -pile.gain(moment)))
        .collect(Collectors.toList());
  }

  public List<Pile> all() {
    return piles;
  }

  /** The last field of that path, if it is one that a person would name. A map's table is none. */
  public @Nullable String fieldOf(PathNode node) {
    return parts[node.position].field;
  }

  /** The first path of that one's pile on the way to it. */
  public PathNode startOf(PathNode node) {
    return parts[node.position].start;
  }

  /** The field of a path that is only a root or has {@link #fieldOf one}, or else its root. */
  public String nameOf(PathNode node) {
    String field = fieldOf(node);
    if (field != null) {
      return field;
    }
    Root root = node.root;
    switch (root.kind) {
      case CLASS:
        return node.hop.mirrored.isEmpty() ? "the list of loaded classes" : node.hop.what();
      case THREAD:
        return "thread \"" + root.thread + "\"";
      case FRAME:
      case CALLER:
        return root.method == null ? "a local variable" : "a local variable in " + root.method;
      default:
        return root.kind.holder();
    }
  }

  /** The JDK's objects are best known by the application's field that has them. */
  private void name(PathNode node) {
    Part part = parts[node.position];
    Hop hop = node.hop;
    part.isInApplication = node.parent != null && parts[node.parent.position].isInApplication;
    boolean isWorthNaming =
        hop.isStatic
            || hop.isApplicationField()
            || !part.isInApplication
            || Jdk.LOADER_TYPES.contains(hop.owner);
    if (!hop.keyField.isEmpty()) {
      part.field = hop.keyField;
    } else if (hop.via == Via.FIELD && !node.isInner && isWorthNaming) {
      part.field = hop.field;
    }
    if (part.field != null) {
      part.isInApplication = ClassNames.isApplications(part.field);
    }
  }

  /** Its children have been measured. */
  private void measure(PathNode node) {
    Part part = parts[node.position];
    part.peak = IntStream.rangeClosed(0, last).mapToLong(node::ownInstances).max().orElse(0);
    part.widest = Math.max(part.widest, part.peak);
    if (node.parent != null && part.field == null) {
      Part above = parts[node.parent.position];
      above.widest = Math.max(above.widest, part.widest);
      if (node.isInner && node.hop.type.equals(node.parent.hop.type)) {
        above.links = Math.max(above.links, Math.max(part.peak, part.links));
      }
    }
    if (last > 0 && node.children().size() > 1) {
      countCrowds(node);
    }
  }

  /**
   * Generated classes give each element of a collection a path of its own. Such a path counts as
   * often as it would fit into all that are new there.
   */
  private void countCrowds(PathNode node) {
    Collection<List<PathNode>> crowds =
        node.children().stream()
            .filter(child -> child.totalBytes(0) == 0 && child.totalBytes(last) > 0)
            .collect(Collectors.groupingBy(child -> child.hop.field))
            .values();
    for (List<PathNode> crowd : crowds) {
      double bytes = crowd.stream().mapToLong(child -> child.totalBytes(last)).sum();
      crowd.forEach(
          it -> parts[it.position].crowd = Math.min(crowd.size(), bytes / it.totalBytes(last)));
    }
  }

  /** Its parent has been assigned. */
  private void assign(PathNode node) {
    Part part = parts[node.position];
    PathNode parent = node.parent;
    if (parent == null) {
      part.holders = Math.max(1, part.peak);
      return;
    }
    // The path to a class's static fields has no objects. There are as many of it as of its loader.
    PathNode holder = node.hop.isStatic && parent.parent != null ? parent.parent : parent;
    Part above = parts[parent.position];
    if (part.field != null && takesOver(node, holder, above)) {
      part.holders = Math.max(1, parts[holder.position].peak);
    } else {
      part.start = above.start;
      part.holders = above.holders;
      part.crowd = Math.max(part.crowd, above.crowd);
      part.links = Math.max(part.links, above.links);
    }
  }

  private boolean takesOver(PathNode node, PathNode holder, Part above) {
    int from = startOfChange(node);
    double holders = Math.max(1, parts[holder.position].peak);
    double inEach = Math.max(1, parts[node.position].widest / holders);
    double before = holder.ownInstances(from);
    double now = holder.ownInstances(last);
    if (node.totalBytes(from) == node.totalBytes(last) || before == 0 || now == 0) {
      double alike = Math.max(holders, (double) above.links) / above.holders;
      return inEach >= Math.max(alike, before == 0 ? Math.floor(above.crowd) : 1);
    }
    boolean isInBoth = node.totalBytes(from) > 0 && node.totalBytes(last) > 0;
    double ofEach =
        isInBoth ? (node.totalBytes(last) / now) / (node.totalBytes(from) / before) : inEach;
    return Math.abs(Math.log(ofEach)) >= Math.abs(Math.log(now / before));
  }

  /**
   * The moment to judge a path's change from: the last at which it had gained at most half. What
   * has happened before that, such as a warm-up, says little about why it grows now.
   */
  private int startOfChange(PathNode node) {
    long least = IntStream.rangeClosed(0, last).mapToLong(node::totalBytes).min().orElse(0);
    int from = Math.max(0, last - 1);
    while (from > 0 && 2 * node.totalBytes(from) > least + node.totalBytes(last)) {
      from--;
    }
    return from;
  }
}
