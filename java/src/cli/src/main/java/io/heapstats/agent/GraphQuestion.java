package io.heapstats.agent;

import io.heapstats.HeapStatsException;
import io.heapstats.Results;
import io.heapstats.internal.graph.Explorer;
import io.heapstats.internal.graph.Graph;
import io.heapstats.internal.graph.GraphObject;
import io.heapstats.internal.graph.Sums;
import io.heapstats.internal.jni.Depth;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.jni.Listing;
import io.heapstats.internal.jni.Subjects;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.trace.Saving;
import io.heapstats.internal.trace.Suspects;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/** One question of the command line to a graph, which may be a file's or that of another JVM. */
public final class GraphQuestion {
  /** What is asked. Each has the columns of its reply's rows. */
  public enum Kind {
    /** The retained bytes and the text of each suspect. */
    SUSPECTS,
    /** The bytes, the count, the kind, the holder, the advice and the text of each waste. */
    WASTE,
    /** For each object: retained bytes, bytes, id, depth, class, reference, words and trace. */
    RETAINED,
    INSTANCES,
    REFERENCES,
    REFERRERS,
    /** The retained bytes, the count and the text of each path to the instances of a class. */
    PATHS,
    /** The retained bytes, the bytes, the count and the name of each group. */
    TOTALS
  }

  /** However deep a tree is asked for, it has no more rows than this. */
  private static final int MOST_ROWS = 10_000;

  private final Kind kind;

  /** A class's name, the id of an object or the name of a {@link Grouping}. It may be empty. */
  private final String subject;

  private final int limit;
  private final int depth;
  public final boolean showsKeys;

  /** It gives at most {@code limit} rows on each of {@code depth} levels. */
  public GraphQuestion(Kind kind, String subject, int limit, int depth, boolean showsKeys) {
    this.kind = kind;
    this.subject = subject;
    this.limit = limit;
    this.depth = depth;
    this.showsKeys = showsKeys;
  }

  /** Reads what {@link #toString} has written. */
  static GraphQuestion parse(String text) {
    String[] parts = text.split(" ", 5);
    return new GraphQuestion(
        Kind.valueOf(parts[0]),
        parts[4],
        Integer.parseInt(parts[1]),
        Integer.parseInt(parts[2]),
        Boolean.parseBoolean(parts[3]));
  }

  @Override
  public String toString() {
    return Text.format("%s %d %d %b %s", kind, limit, depth, showsKeys, subject);
  }

  /** Takes a graph of this JVM, with as much of its contents as this question needs. */
  void askThisJvm(Reply reply) {
    try (Graph graph =
        Graph.take(showsKeys ? Depth.KEYS : kind == Kind.WASTE ? Depth.HASHES : Depth.STRUCTURE)) {
      ask(graph, reply);
    }
  }

  public void ask(Graph graph, Reply reply) {
    Explorer explorer = new Explorer(graph);
    reply.put("note", Results.of(graph));
    reply.put("warnings", String.join(" ", graph.warnings()));
    reply.put("totalBytes", graph.totalBytes());
    if (kind == Kind.SUSPECTS) {
      Suspects suspects = graph.suspects();
      suspects.list.forEach(it -> reply.addRow(it.trace.retainedBytes, suspects.textOf(it)));
      reply.put("verdict", suspects.verdict());
      reply.put("remainder", suspects.remainder());
    } else if (kind == Kind.WASTE) {
      List<Saving> waste = explorer.waste();
      addRows(
          reply,
          waste,
          it ->
              new Object[] {
                it.trace.retainedBytes, it.trace.count, it.kind, it.holder, it.advice, it
              });
      reply.put("savedBytes", waste.stream().mapToLong(it -> it.trace.retainedBytes).sum());
      reply.put("gap", explorer.whatWasteLacks().orElse(""));
    } else if (kind == Kind.PATHS) {
      addRows(
          reply,
          graph.paths(Subjects.named(subject, 0)),
          it -> new Object[] {it.retainedBytes, it.count, it.neutral()});
    } else if (kind == Kind.TOTALS) {
      addTotals(reply, explorer.totals(Grouping.valueOf(subject)).rows());
    } else {
      addObjects(reply, explorer);
    }
  }

  /** For a question about totals, how those have changed. */
  public void askForChanges(Graph graph, Sums earlier, Reply reply) {
    reply.put("note", Results.of(graph));
    reply.put("warnings", String.join(" ", graph.warnings()));
    addTotals(reply, new Explorer(graph).totals(Grouping.valueOf(subject)).since(earlier));
  }

  private void addTotals(Reply reply, List<Sums.Row> rows) {
    addRows(reply, rows, it -> new Object[] {it.retainedBytes, it.bytes, it.instances, it.name});
  }

  private <T> void addRows(Reply reply, List<T> all, Function<T, Object[]> row) {
    all.stream().limit(limit).map(row).forEachOrdered(reply::addRow);
    reply.put("length", all.size());
  }

  private void addObjects(Reply reply, Explorer explorer) {
    Listing listing = Listing.LARGEST;
    if (kind == Kind.INSTANCES) {
      listing = Listing.of(Subjects.named(subject, 0));
    } else if (!subject.isEmpty()) {
      long id = Long.parseLong(subject);
      if (!explorer.has(id)) {
        throw new HeapStatsException(
            Text.format(
                "There is no object %d. The ids in this graph go from 1 to %d.",
                id, explorer.graph.totalInstances()));
      }
      reply.put("trace", explorer.trace(id));
      listing =
          Listing.of(
              kind == Kind.RETAINED ? Listing.Kind.DOMINATED : Listing.Kind.valueOf(kind.name()),
              id);
    }
    Explorer.Page first = explorer.page(listing, 0, Math.min(limit, MOST_ROWS));
    reply.put("length", first.length);
    // The objects that are still to come on each level, the deepest first.
    Deque<Iterator<GraphObject>> levels = new ArrayDeque<>();
    levels.push(first.objects.iterator());
    for (int rows = 0; !levels.isEmpty() && rows < MOST_ROWS; ) {
      if (!levels.element().hasNext()) {
        levels.pop();
        continue;
      }
      GraphObject it = levels.element().next();
      Object trace = kind == Kind.INSTANCES ? explorer.trace(it.id) : "";
      reply.addRow(
          it.retainedBytes,
          it.bytes,
          it.id,
          levels.size(),
          it.type.displayName(),
          it.via().orElse(""),
          it.words(),
          trace);
      rows++;
      if (levels.size() < depth && it.dominated > 0) {
        levels.push(
            explorer
                .page(Listing.of(Listing.Kind.DOMINATED, it.id), 0, Math.min(limit, MOST_ROWS))
                .objects
                .iterator());
      }
    }
  }
}
