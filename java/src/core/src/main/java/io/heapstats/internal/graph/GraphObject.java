package io.heapstats.internal.graph;

import io.heapstats.internal.schema.ObjectRow;
import io.heapstats.internal.schema.OriginRow;
import io.heapstats.internal.schema.Via;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Hop;
import io.heapstats.internal.trace.Root;
import io.heapstats.internal.trace.RootKind;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One object of a list. The public {@code HeapObject} explains each part. */
public final class GraphObject {
  private static final HeapClass UNKNOWN =
      new HeapClass(0, "(an unknown class)", new HeapLoader(0, "", "bootstrap"));

  public final long id;
  public final HeapClass type;
  public final long bytes;
  public final long retainedBytes;

  /** How many objects it dominates directly. */
  public final long dominated;

  public final Hop hop;

  /** Null unless it is one. */
  public final @Nullable Root root;

  GraphObject(ObjectRow row, Rows rows) {
    hop = new Hop(row.hop(), rows, true);
    id = hop.edgeTo;
    type = row.hop().type() < 0 ? UNKNOWN : rows.classes.get(row.hop().type());
    bytes = row.bytes();
    retainedBytes = row.retainedBytes();
    dominated = row.dominated();
    OriginRow origin = row.origin();
    root =
        origin == null
            ? null
            : new Root(RootKind.of(origin.root()), origin.thread(), origin.method(), hop.what());
  }

  /** In a list of references or referrers, that reference in words. */
  public Optional<String> via() {
    return hop.via == Via.GAP ? Optional.empty() : Optional.of(Text.printable(hop.how()));
  }

  /** What it is, and for a root why that is alive. */
  public String words() {
    return (root == null ? Text.printable(hop.what()) : root.toString())
        + Text.printable(hop.labels());
  }

  @Override
  public String toString() {
    return Text.format(
        "%s%s, object %d, retains %s",
        via().map(it -> it + ": ").orElse(""), words(), id, Text.bytes(retainedBytes));
  }
}
