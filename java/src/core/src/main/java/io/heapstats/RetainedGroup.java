package io.heapstats;

import io.heapstats.internal.format.Messages;
import io.heapstats.internal.schema.GroupRow;
import io.heapstats.internal.snapshot.HeapClass;
import io.heapstats.internal.snapshot.Rows;
import io.heapstats.internal.text.ClassNames;
import io.heapstats.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/**
 * Objects of one class, each kept alive by a single member of the group above. What several objects
 * hold is below the nearest one that holds them all. The links of a list or tree are one group.
 */
public final class RetainedGroup {
  private final String name;
  private final long count;
  private final long retainedBytes;
  private final List<RetainedGroup> children = new ArrayList<>();

  private RetainedGroup(String name, GroupRow row) {
    this.name = name;
    this.count = row.count();
    this.retainedBytes = row.retainedBytes();
  }

  static RetainedGroup treeOf(byte[] message) {
    io.heapstats.internal.schema.Findings source = Messages.of(message).findings();
    List<HeapClass> classes = new Rows(source.classList()).classes;
    List<RetainedGroup> all = new ArrayList<>();
    all.add(new RetainedGroup("the heap", source.groups(0)));
    for (int i = 1; i < source.groupsLength(); i++) {
      GroupRow row = source.groups(i);
      String type =
          row.type() < 0 ? "unknown" : ClassNames.stable(classes.get(row.type()).displayName());
      all.add(new RetainedGroup(row.isMirror() ? "class " + type : type, row));
      all.get(row.parent()).children.add(all.get(i));
    }
    all.forEach(
        it -> it.children.sort(Comparator.comparingLong(RetainedGroup::retainedBytes).reversed()));
    return all.get(0);
  }

  /** The class of its objects, or {@code class com.shop.Shop} for a class with its statics. */
  public String name() {
    return name;
  }

  /** Its objects. */
  public long count() {
    return count;
  }

  /** Their bytes, and those of all that they keep alive. */
  public long retainedBytes() {
    return retainedBytes;
  }

  /** The groups below it that retain a thousandth of the heap, largest first, to a depth of 16. */
  public List<RetainedGroup> children() {
    return Collections.unmodifiableList(children);
  }

  @Override
  public String toString() {
    return Text.format(
        "%s: %s in %s",
        Text.printable(name), Text.bytes(retainedBytes), Text.count(count, "object"));
  }
}
