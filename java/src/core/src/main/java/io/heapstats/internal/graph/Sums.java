package io.heapstats.internal.graph;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.jni.Grouping;
import io.heapstats.internal.schema.Findings;
import io.heapstats.internal.schema.TotalRow;
import io.heapstats.internal.snapshot.HeapLoader;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.ClassNames;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A graph's objects, summed by class, package, loader or thread. They outlast their graph. */
public final class Sums {
  private final Grouping grouping;
  private final byte[] message;

  /** The objects of one group, or how they have changed. */
  public static final class Row {
    public final String name;
    public final long instances;
    public final long bytes;

    /** Their bytes, and those of all that any one of them keeps alive alone. */
    public final long retainedBytes;

    private Row(String name, long instances, long bytes, long retainedBytes) {
      this.name = name;
      this.instances = instances;
      this.bytes = bytes;
      this.retainedBytes = retainedBytes;
    }

    private Row plus(Row other) {
      return new Row(
          name,
          instances + other.instances,
          bytes + other.bytes,
          retainedBytes + other.retainedBytes);
    }

    private long largestChange() {
      return Math.max(Math.abs(bytes), Math.abs(retainedBytes));
    }
  }

  Sums(Grouping grouping, byte[] message) {
    this.grouping = grouping;
    this.message = message;
  }

  /** Most retained first. Each is decoded on access. */
  public List<Row> rows() {
    return rows(1, false);
  }

  /** What has changed, largest change first. The two graphs may be of different JVMs. */
  public List<Row> since(Sums earlier) {
    Map<String, Row> changes = new LinkedHashMap<>();
    Stream.concat(rows(1, true).stream(), earlier.rows(-1, true).stream())
        .forEachOrdered(row -> changes.merge(row.name, row, Row::plus));
    return changes.values().stream()
        .filter(row -> row.instances != 0 || row.largestChange() != 0)
        .sorted(Comparator.comparingLong(row -> -row.largestChange()))
        .collect(Collectors.toList());
  }

  /** A stable name leaves out what differs from one run to the next. */
  private List<Row> rows(int sign, boolean isStable) {
    Findings source = Messages.of(message).findings();
    List<HeapLoader> loaders = new Rows(source.classList()).loaders;
    return Messages.view(
        source.totalsLength(),
        i -> {
          TotalRow row = source.totals(i);
          String name =
              row.loader() < 0
                  ? words(row.name(), isStable)
                  : isStable
                      ? loaders.get(row.loader()).withoutId()
                      : loaders.get(row.loader()).toString();
          return new Row(
              name, sign * row.instances(), sign * row.bytes(), sign * row.retainedBytes());
        });
  }

  private String words(String name, boolean isStable) {
    if (grouping == Grouping.CLASS) {
      return isStable ? ClassNames.stable(ClassNames.display(name)) : ClassNames.display(name);
    }
    return !name.isEmpty() ? name : grouping == Grouping.PACKAGE ? "(no package)" : "(no name)";
  }
}
