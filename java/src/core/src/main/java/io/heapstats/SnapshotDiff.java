package io.heapstats;

import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.SnapshotContent;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import io.heapstats.internal.text.TextTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * What changed between two snapshots. All its numbers are signed.
 *
 * <p>Within one JVM, classes match by id. Across JVMs they match by name, without the generated
 * parts of the names of lambdas, proxies and hidden classes.
 */
public final class SnapshotDiff {
  private static final Comparator<ClassDelta> MOST_GROWTH_FIRST =
      Comparator.comparingLong(ClassDelta::bytes).reversed();

  private final HeapSnapshot later;
  private final boolean sameRun;
  private final List<ClassDelta> classes;
  private final List<String> warnings = new ArrayList<>();

  SnapshotDiff(HeapSnapshot earlier, HeapSnapshot later) {
    this.later = later;
    sameRun = earlier.jvm().runId().equals(later.jvm().runId());
    Map<Object, ClassDelta> deltas = new LinkedHashMap<>();
    add(deltas, later, 1);
    add(deltas, earlier, -1);
    classes = new ArrayList<>(deltas.values());
    classes.removeIf(delta -> delta.instances() == 0 && delta.bytes() == 0);
    classes.sort(MOST_GROWTH_FIRST);

    Text.difference("scopes", earlier.scope().name(), later.scope().name())
        .ifPresent(warnings::add);
    Text.difference("object layouts", earlier.jvm().layout(), later.jvm().layout())
        .ifPresent(warnings::add);
  }

  private void add(Map<Object, ClassDelta> deltas, HeapSnapshot snapshot, int sign) {
    for (ClassStats row : snapshot.classes()) {
      deltas.merge(
          sameRun ? (Object) row.info().id() : ClassNames.stable(row.info().displayName()),
          new ClassDelta(row.info(), sign * row.instances(), sign * row.bytes()),
          (a, b) -> new ClassDelta(a.info(), a.instances() + b.instances(), a.bytes() + b.bytes()));
    }
  }

  /** Each class that changed, from the most bytes gained to the most lost. */
  public List<ClassDelta> classes() {
    return Collections.unmodifiableList(classes);
  }

  /** The change in {@link HeapSnapshot#instancesOf(Class)}, and it throws likewise. */
  public long instancesOf(Class<?> type) {
    return sum(matcher(type), ClassDelta::instances);
  }

  /** The change in {@link HeapSnapshot#instancesOf(String)}. */
  public long instancesOf(String className) {
    return sum(matcher(className), ClassDelta::instances);
  }

  /** The change in {@link HeapSnapshot#bytesOf(Class)}, and it throws likewise. */
  public long bytesOf(Class<?> type) {
    return sum(matcher(type), ClassDelta::bytes);
  }

  /** The change in {@link HeapSnapshot#bytesOf(String)}. */
  public long bytesOf(String className) {
    return sum(matcher(className), ClassDelta::bytes);
  }

  /** The change in the number of objects. */
  public long totalInstances() {
    return sum(info -> true, ClassDelta::instances);
  }

  /** The change in their bytes. */
  public long totalBytes() {
    return sum(info -> true, ClassDelta::bytes);
  }

  /** Why the two snapshots are not alike, if their scopes or object layouts differ. */
  public List<String> warnings() {
    return Collections.unmodifiableList(warnings);
  }

  private Predicate<HeapClass> matcher(Class<?> type) {
    Class<?> concrete = HeapSnapshot.concrete(type);
    return sameRun ? later.matcher(concrete) : SnapshotContent.namedAlike(concrete.getName());
  }

  private Predicate<HeapClass> matcher(String className) {
    return sameRun ? SnapshotContent.named(className) : SnapshotContent.namedAlike(className);
  }

  private long sum(Predicate<HeapClass> wanted, ToLongFunction<ClassDelta> measure) {
    return classes.stream().filter(row -> wanted.test(row.info().type)).mapToLong(measure).sum();
  }

  /** A table of the largest changes, after any warnings. */
  @Override
  public String toString() {
    StringBuilder text =
        new StringBuilder(
            Text.format(
                "%+,d instances, %+,d bytes, %,d classes changed\n",
                totalInstances(), totalBytes(), classes.size()));
    warnings.forEach(warning -> text.append(Text.printable(warning)).append('\n'));
    TextTable table = new TextTable(2, "instances", "bytes", "class", "loader");
    classes.stream()
        .sorted(Comparator.comparingLong(row -> -Math.abs(row.bytes())))
        .limit(HeapSnapshot.SHOWN_ROWS)
        .sorted(MOST_GROWTH_FIRST)
        .forEachOrdered(
            row ->
                table.row(
                    Text.format("%+,d", row.instances()),
                    Text.format("%+,d", row.bytes()),
                    row.info().displayName(),
                    row.info().loader().toString()));
    return text.append(table)
        .append(Text.more(classes.size() - HeapSnapshot.SHOWN_ROWS))
        .toString();
  }
}
