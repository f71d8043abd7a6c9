package io.heapstats.internal.graph;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.EngineKind;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.NativeExplorer;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.trace.Saving;
import io.heapstats.internal.trace.Trace;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;

/**
 * Questions to a graph that an index answers. The first of each kind builds that, in time that
 * grows with the heap, and later ones take a moment.
 */
public final class Explorer {
  /** A list is read so many objects at a time. */
  private static final int PAGE = 256;

  public final Graph graph;

  /** A part of a list. */
  public static final class Page {
    /** Of the whole list. */
    public final long length;

    public final List<GraphObject> objects;

    private Page(byte[] message) {
      io.heapstats.internal.schema.Findings source = Messages.of(message).findings();
      Rows rows = new Rows(source.classList());
      length = source.listLength();
      objects =
          Messages.list(source.objectsLength(), i -> new GraphObject(source.objects(i), rows));
    }
  }

  public Explorer(Graph graph) {
    this.graph = graph;
  }

  /** Builds every index now. */
  public void prepare() {
    graph.ask(
        id -> {
          NativeExplorer.prepare(id);
          return id;
        });
  }

  /** The ids of the objects count from 1, with no gaps. */
  public boolean has(long object) {
    return object >= 1 && object <= graph.totalInstances();
  }

  /** Empty if the graph has no object with that id. */
  public Optional<GraphObject> object(long id) {
    return has(id)
        ? Optional.of(page(Listing.of(Listing.Kind.ONE, id), 0, 1).objects.get(0))
        : Optional.empty();
  }

  public Page page(Listing listing, long start, int count) {
    return new Page(graph.ask(id -> NativeExplorer.page(id, listing.encode(start, count))));
  }

  /** An unmodifiable list that is read as it is walked, and keeps one page. */
  public List<GraphObject> list(Listing listing) {
    Page first = page(listing, 0, PAGE);
    return new AbstractList<GraphObject>() {
      private Page page = first;
      private int start;

      @Override
      public synchronized GraphObject get(int index) {
        if (index < 0 || index >= size()) {
          throw new IndexOutOfBoundsException(
              "There is no object " + index + " among " + size() + ".");
        } else if (index / PAGE * PAGE != start) {
          page = page(listing, (long) index / PAGE * PAGE, PAGE);
          start = index / PAGE * PAGE;
        }
        return page.objects.get(index - start);
      }

      @Override
      public synchronized int size() {
        return (int) Math.min(Integer.MAX_VALUE, page.length);
      }
    };
  }

  /** The best path to an object of the graph. */
  public Trace trace(long object) {
    return graph.findings(graph.ask(id -> NativeExplorer.trace(id, object))).pathToOne();
  }

  /** The merged paths to some instances. Each retains what single ones of its objects do. */
  public List<Trace> paths(Subjects instances) {
    List<Trace> paths =
        graph.findings(graph.ask(id -> NativeExplorer.paths(id, instances.encode()))).paths();
    return Messages.map(paths, Trace::neutral);
  }

  public Sums totals(Grouping grouping) {
    return new Sums(grouping, graph.ask(id -> NativeExplorer.totals(id, grouping.code())));
  }

  /** Most bytes to gain first. */
  public List<Saving> waste() {
    return graph.findings(graph.ask(NativeExplorer::waste)).savings();
  }

  /** What {@link #waste} cannot look for, if there is any such thing. */
  public Optional<String> whatWasteLacks() {
    String why =
        graph.engine() == EngineKind.PORTABLE
            ? "the PORTABLE engine reads no contents"
            : "this graph has no contents. Ask the running JVM or a heap dump for those";
    return Optional.of("It cannot look for duplicates or for arrays of zeros, as " + why + ".")
        .filter(it -> !graph.canCompareArrays());
  }
}
