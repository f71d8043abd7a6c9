package io.heapstats;

import static io.heapstats.HeapStatsException.translating;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.GraphObject;
import io.heapstats.internal.jni.Listing;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One object of a {@link HeapGraph}. Its lists are read from the graph as they are walked, so they
 * throw once that is closed.
 *
 * <p>An object <em>dominates</em> another if every path from a root to the other leads through it.
 * It <em>retains</em> itself and all that it dominates, which is what would be freed without it.
 */
public final class HeapObject {
  private final Explorer explorer;
  private final GraphObject object;

  HeapObject(Explorer explorer, GraphObject object) {
    this.explorer = explorer;
    this.object = object;
  }

  static List<HeapObject> list(Explorer explorer, Listing listing) {
    List<GraphObject> all = translating(() -> explorer.list(listing));
    return Messages.view(all.size(), i -> new HeapObject(explorer, translating(() -> all.get(i))));
  }

  /**
   * Names it within its graph, for {@link HeapGraph#object}. It is the same each time that one file
   * is read, and it is not the object's address.
   */
  public long id() {
    return object.id;
  }

  /** Its class. That is {@code java.lang.Class} for an object that has a class's static fields. */
  public ClassInfo info() {
    return new ClassInfo(object.type);
  }

  /** Its own size. */
  public long bytes() {
    return object.bytes;
  }

  /** Its size with all that it dominates. */
  public long retainedBytes() {
    return object.retainedBytes;
  }

  /** The objects that it dominates directly, most retained first. */
  public List<HeapObject> retained() {
    return list(explorer, Listing.of(Listing.Kind.DOMINATED, id()));
  }

  /**
   * What it refers to, once for each field or element. The referent of a weak or phantom reference
   * is not among them, as that is not held.
   */
  public List<HeapObject> references() {
    return list(explorer, Listing.of(Listing.Kind.REFERENCES, id()));
  }

  /**
   * The objects that have it among their {@link #references()}, once for each time that they do.
   */
  public List<HeapObject> referrers() {
    return list(explorer, Listing.of(Listing.Kind.REFERRERS, id()));
  }

  /**
   * If it comes from {@link #references()} or {@link #referrers()}, that reference in words, such
   * as {@code field com.shop.Order.lines}.
   */
  public Optional<String> via() {
    return object.via();
  }

  /** The best path from a root to it. */
  public LeakTrace trace() {
    return new LeakTrace(translating(() -> explorer.trace(id())));
  }

  /** If its graph shows keys, the one under which a map has it, cut to 64 characters. */
  public Optional<String> key() {
    return Optional.ofNullable(object.hop.mapKey);
  }

  /** If its graph shows keys, the string in its field {@code name}, cut likewise. */
  public Optional<String> name() {
    return Optional.ofNullable(object.hop.ownName);
  }

  /** Whether it is the same object of the same graph. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HeapObject
        && ((HeapObject) other).explorer == explorer
        && ((HeapObject) other).id() == id();
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id());
  }

  @Override
  public String toString() {
    return object.toString();
  }
}
