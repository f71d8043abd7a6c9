package io.heapstats.internal.trace;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.ContentRow;
import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.snapshot.ClassCount;
import io.heapstats.internal.snapshot.Rows;
import java.util.List;

/** One trace of a graph's answer, decoded. */
final class Found {
  final TraceRow row;
  final LeakPath path;
  final List<ClassCount> contents;

  Found(TraceRow row, Rows rows) {
    List<Hop> hops = Messages.list(row.hopsLength(), i -> new Hop(row.hops(i), rows, true));
    // Any class of a loader leads to that, and the library's are no more to blame than the others.
    boolean isAnyClass =
        hops.size() > 1
            && hops.get(1).loader != null
            && !hops.get(1).isStatic
            && OwnObjects.isLibrarys(hops.get(0).mirrored);
    String what = isAnyClass ? "a class that is never unloaded" : hops.get(0).what();
    Root root = new Root(RootKind.of(row.root()), row.thread(), row.method(), what);
    this.row = row;
    path = new LeakPath(root, hops, null);
    contents =
        Messages.list(
            row.contentsLength(),
            i -> {
              ContentRow content = row.contents(i);
              return new ClassCount(
                  rows.classes.get(content.type()), content.instances(), content.bytes());
            });
  }

  /** The path of a suspect, or of a further holder of one. */
  LeakPath pathThroughPile() {
    int hop = row.pileHop() < 0 ? path.hops.size() - 1 : row.pileHop();
    boolean isOfThreads = hop == 0 && path.root.kind == RootKind.THREAD;
    long threads = isOfThreads ? row.count() : Math.min(row.count(), row.threads());
    return new LeakPath(path.root, path.hops, new Place(hop, row.count(), threads, null, contents));
  }
}
