package io.heapstats.internal.profile;

import io.heapstats.internal.schema.PathRow;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.trace.Hop;
import io.heapstats.internal.trace.Root;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One path of a {@link PathTree}, with its figures in each of the tree's profiles. */
public final class PathNode {
  private static final int OWN_INSTANCES = 0;
  private static final int OWN_BYTES = 1;
  private static final int REST_INSTANCES = 2;
  private static final int REST_BYTES = 3;
  private static final int TOTAL_BYTES = 4;
  private static final int FIGURES = 5;

  /** Null for a path that is only a root. */
  public final @Nullable PathNode parent;

  public final Root root;
  public final Hop hop;

  /** The class of the objects at its end, if that is known. */
  public final @Nullable HeapClass type;

  /** Whether it goes through a soft reference. */
  public final boolean isSoft;

  /** Its position in the tree's list. */
  final int position;

  /** By what tells one step from another. */
  private Map<String, PathNode> children = Collections.emptyMap();

  private final long[] figures;

  /** Whether any of the profiles takes its field for a mere part of a structure. */
  boolean isInner;

  /** Of the latest profile. */
  List<Site> sites = Collections.emptyList();

  PathNode(
      @Nullable PathNode parent,
      Root root,
      Hop hop,
      @Nullable HeapClass type,
      int position,
      int moments) {
    this.parent = parent;
    this.root = root;
    this.hop = hop;
    this.type = type;
    this.position = position;
    isSoft = hop.via == Via.SOFT || (parent != null && parent.isSoft);
    figures = new long[moments * FIGURES];
  }

  public Collection<PathNode> children() {
    return children.values();
  }

  @Nullable PathNode child(String step) {
    return children.get(step);
  }

  void addChild(String step, PathNode child) {
    children = children.isEmpty() ? new LinkedHashMap<>(2) : children;
    children.put(step, child);
  }

  void add(int moment, PathRow row) {
    figures[moment * FIGURES + OWN_INSTANCES] += row.instances();
    figures[moment * FIGURES + OWN_BYTES] += row.bytes();
    figures[moment * FIGURES + REST_INSTANCES] += row.restInstances();
    figures[moment * FIGURES + REST_BYTES] += row.restBytes();
  }

  /** Call it once, after all its children have had their call. */
  void addUp() {
    for (int moment = 0; moment < figures.length / FIGURES; moment++) {
      figures[moment * FIGURES + TOTAL_BYTES] += bytes(moment);
      if (parent != null) {
        parent.figures[moment * FIGURES + TOTAL_BYTES] += totalBytes(moment);
      }
    }
  }

  /** The objects at its end. A moment is the position of a profile, here and below. */
  public long ownInstances(int moment) {
    return figures[moment * FIGURES + OWN_INSTANCES];
  }

  public long ownBytes(int moment) {
    return figures[moment * FIGURES + OWN_BYTES];
  }

  /** With the objects beyond it whose paths the profile has left out. */
  public long instances(int moment) {
    return ownInstances(moment) + figures[moment * FIGURES + REST_INSTANCES];
  }

  public long bytes(int moment) {
    return ownBytes(moment) + figures[moment * FIGURES + REST_BYTES];
  }

  /** Of all that is reached through it. */
  public long totalBytes(int moment) {
    return figures[moment * FIGURES + TOTAL_BYTES];
  }

  /** From the root on. */
  List<Hop> hops() {
    List<Hop> hops = new ArrayList<>();
    for (PathNode node = this; node != null; node = node.parent) {
      hops.add(node.hop);
    }
    Collections.reverse(hops);
    return hops;
  }
}
