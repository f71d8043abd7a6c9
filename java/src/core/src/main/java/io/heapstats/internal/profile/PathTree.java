package io.heapstats.internal.profile;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.OriginRow;
import io.heapstats.internal.schema.PathRow;
import io.heapstats.internal.schema.Profile;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.trace.Hop;
import io.heapstats.internal.trace.Root;
import io.heapstats.internal.trace.RootKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The paths of one or more profiles, laid over one another.
 *
 * <p>Paths match by their names, so the profiles may be of different JVMs. An object that is the
 * only one of its class matches wherever it is, as do a class's static fields. So it makes no
 * difference if an earlier profile has reached a service by another of its many paths.
 *
 * <p>A program that compares two profiles has the first on its heap while it takes the second. So a
 * tree of several leaves out the profiles that are on the heap, unless there are many.
 */
public final class PathTree {
  private static final Pattern DIGITS = Pattern.compile("\\p{N}");

  private static final String OWN_PACKAGE =
      PathTree.class.getName().replace(PathTree.class.getSimpleName(), "");
  private static final List<String> OWN_RESULTS =
      Arrays.asList(ProfileContent.class.getName(), Attribution.class.getName());

  /** A program that keeps so many profiles may be leaking them. */
  private static final int MANY_RESULTS = 32;

  /** How many profiles it has. */
  public final int moments;

  /** Each comes after its parent. */
  private final List<PathNode> nodes = new ArrayList<>();

  private final Map<String, PathNode> roots = new LinkedHashMap<>();
  private final Map<String, PathNode> unique = new HashMap<>();

  /** By moment, the objects whose roots the profile has left out. */
  private final long[] restInstances;

  private final long[] restBytes;

  private final long[] unplacedBytes;

  /** {@code profiles} are oldest first. It gets each once, and keeps none. */
  public PathTree(List<ProfileContent> profiles) {
    moments = profiles.size();
    restInstances = new long[moments];
    restBytes = new long[moments];
    unplacedBytes = new long[moments];
    // The latest comes first, so that an object is where it is now.
    for (int moment = moments - 1; moment >= 0; moment--) {
      ProfileContent profile = profiles.get(moment);
      add(profile.root, moment);
      unplacedBytes[moment] = profile.unplacedBytes();
    }
    for (int i = nodes.size() - 1; i >= 0; i--) {
      nodes.get(i).addUp();
    }
    unique.clear();
  }

  public List<PathNode> nodes() {
    return Collections.unmodifiableList(nodes);
  }

  /** The objects whose paths are left out from their roots on. */
  public long restInstances(int moment) {
    return restInstances[moment];
  }

  public long restBytes(int moment) {
    return restBytes[moment];
  }

  /** The most bytes that have had no path in any profile from that moment on. */
  public long mostUnplacedSince(int moment) {
    return Arrays.stream(unplacedBytes, moment, moments).max().orElse(0);
  }

  private void add(Profile profile, int moment) {
    Rows rows = new Rows(profile.classList());
    List<Hop> hops =
        Messages.list(profile.hopsLength(), i -> new Hop(profile.hops(i), rows, false));
    List<String> steps = Messages.map(hops, PathTree::stepOf);
    PathNode[] matched = new PathNode[profile.pathsLength()];
    PathRow row = profile.paths(0);
    restInstances[moment] = row.restInstances();
    restBytes[moment] = row.restBytes();
    boolean hidesOwn = moments > 1 && !hasManyResults(rows);
    for (int i = 1; i < matched.length; i++) {
      Hop hop = hops.get(profile.paths(row, i).hop());
      if ((hidesOwn && hop.type.startsWith(OWN_PACKAGE))
          || (row.parent() > 0 && matched[row.parent()] == null)) {
        continue;
      }
      int type = profile.hops(row.hop()).type();
      PathNode parent = matched[row.parent()];
      Root root = parent == null ? rootOf(profile.origins(row.origin()), hop) : parent.root;
      String step = parent == null ? stepOf(root) + steps.get(row.hop()) : steps.get(row.hop());
      String name = uniqueName(hop, type < 0 ? 0 : rows.source.classes(type).instances());

      PathNode node = parent == null ? roots.get(step) : parent.child(step);
      if (node == null && name != null && moment < moments - 1) {
        node = unique.get(name);
      }
      if (node == null) {
        HeapClass known = type < 0 ? null : rows.classes.get(type);
        node = new PathNode(parent, root, hop, known, nodes.size(), moments);
        nodes.add(node);
        if (parent == null) {
          roots.put(step, node);
        } else {
          parent.addChild(step, node);
        }
      }
      if (name != null) {
        unique.putIfAbsent(name, node);
      }
      node.isInner |= hop.isInner && hop.field.equals(node.hop.field);
      node.add(moment, row);
      matched[i] = node;
    }
    if (moment == moments - 1) {
      addSites(profile, matched);
    }
  }

  private static boolean hasManyResults(Rows rows) {
    return IntStream.range(0, rows.classes.size())
        .filter(i -> OWN_RESULTS.contains(rows.classes.get(i).name))
        .anyMatch(i -> rows.source.classes(i).instances() >= MANY_RESULTS);
  }

  private static void addSites(Profile profile, PathNode[] matched) {
    for (int i = 0; i < profile.sitesLength(); i++) {
      PathNode node = matched[profile.sites(i).path()];
      if (node != null) {
        node.sites = new ArrayList<>(node.sites);
        node.sites.add(Site.of(profile.sites(i)));
      }
    }
  }

  /** Null unless the objects of that hop are known by their name alone. */
  private static @Nullable String uniqueName(Hop hop, long instancesOfClass) {
    if (!hop.mirrored.isEmpty()) {
      return hop.what();
    }
    // The lambdas of one class all have one name.
    boolean isOnlyOne = instancesOfClass == 1 && hop.what().equals(hop.type);
    return isOnlyOne && hop.isApplicationClass() ? hop.type : null;
  }

  private static Root rootOf(OriginRow origin, Hop first) {
    String method = origin.method() == null ? null : ClassNames.stable(origin.method());
    return new Root(RootKind.of(origin.root()), origin.thread(), method, first.what());
  }

  private static String stepOf(Hop hop) {
    return String.join(";", "" + hop.via, hop.field, hop.type, hop.mirrored, hop.keyField);
  }

  /** The threads of a pool differ only in their digits. */
  private static String stepOf(Root root) {
    return root.kind + ";" + DIGITS.matcher("" + root.thread).replaceAll("") + ";" + root.method;
  }

  /**
   * All that the latest profile has reached through a field. {@code className} may be the class
   * that declares it, or that of the objects which have it.
   */
  public long bytesUnder(String className, String field) {
    String owner = ClassNames.stable(className);
    boolean[] isUnder = new boolean[nodes.size()];
    long bytes = 0;
    for (PathNode node : nodes) {
      PathNode parent = node.parent;
      isUnder[node.position] =
          parent != null
              && (isUnder[parent.position] || node.hop.isField(parent.hop, owner, field));
      bytes += isUnder[node.position] ? node.bytes(moments - 1) : 0;
    }
    return bytes;
  }
}
