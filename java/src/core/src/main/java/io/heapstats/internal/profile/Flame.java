package io.heapstats.internal.profile;

import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.Collectors;

/**
 * One bar of a flame graph: a root or a field, with all that was reached through it. The bars below
 * it are the next fields that a person would name, so the insides of collections are in none.
 */
public final class Flame {
  /** A field as {@code com.shop.Cache.orders}, or a root in words. */
  public final String name;

  public final boolean isField;

  private Map<String, Flame> children = Collections.emptyMap();
  private long bytes;
  private long earlierBytes;

  /** All gains and losses in it, which do not cancel each other out here. */
  private long change;

  private boolean isKept;

  private Flame(String name, boolean isField) {
    this.name = name;
    this.isField = isField;
  }

  /**
   * The whole heap in the last of {@code profiles}, beside what it had in the first. It keeps the
   * {@code mostBars} that have the largest share of the bytes or of the change.
   */
  public static Flame of(Attribution profiles, int mostBars) {
    PathTree tree = profiles.tree;
    int last = tree.moments - 1;
    Flame heap = new Flame("the heap", false);
    heap.add(tree.restBytes(0), tree.restBytes(last));
    Flame[] bars = new Flame[tree.nodes().size()];
    for (PathNode node : tree.nodes()) {
      Flame above = node.parent == null ? heap : bars[node.parent.position];
      boolean isField = profiles.fieldOf(node) != null;
      Flame bar =
          isField || node.parent == null ? above.child(profiles.nameOf(node), isField) : above;
      bar.add(node.bytes(0), node.bytes(last));
      bars[node.position] = bar;
    }
    heap.addUp();
    heap.keep(mostBars);
    return heap;
  }

  private void add(long earlier, long now) {
    earlierBytes += earlier;
    bytes += now;
  }

  /** A field that leads to itself, as in a tree of the application's, is one bar. */
  private Flame child(String childName, boolean isChildField) {
    if (isField && childName.equals(name)) {
      return this;
    }
    children = children.isEmpty() ? new LinkedHashMap<>(2) : children;
    return children.computeIfAbsent(childName, key -> new Flame(key, isChildField));
  }

  /** The depth of a profile's paths is bounded, and so is this recursion. */
  private void addUp() {
    change = Math.abs(bytes - earlierBytes);
    for (Flame child : children.values()) {
      child.addUp();
      add(child.earlierBytes, child.bytes);
      change += child.change;
    }
  }

  private void keep(int mostBars) {
    double allBytes = Math.max(1, Math.max(bytes, earlierBytes));
    double allChange = Math.max(1, change);
    PriorityQueue<Flame> next =
        new PriorityQueue<>(
            Comparator.comparingDouble(
                it ->
                    -Math.max(
                        Math.max(it.bytes, it.earlierBytes) / allBytes, it.change / allChange)));
    next.add(this);
    for (int kept = 0; kept < mostBars && !next.isEmpty(); kept++) {
      Flame bar = next.remove();
      bar.isKept = true;
      next.addAll(bar.children.values());
    }
  }

  /** With the bars below it, and with those that are left out. */
  public long bytes() {
    return bytes;
  }

  /** It is 0 if there is one profile. */
  public long gain() {
    return bytes - earlierBytes;
  }

  /** Most bytes first. */
  public List<Flame> children() {
    return children.values().stream()
        .filter(it -> it.isKept && (it.bytes > 0 || it.earlierBytes > 0))
        .sorted(Comparator.comparingLong(it -> -it.bytes))
        .collect(Collectors.toList());
  }
}
