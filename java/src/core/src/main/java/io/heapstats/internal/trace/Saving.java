package io.heapstats.internal.trace;

import io.heapstats.internal.schema.TraceRow;
import io.heapstats.internal.schema.WasteKind;
import io.heapstats.internal.text.Text;
import java.util.Collections;

/** Memory that one holder could save in one way, in words. The public {@code Waste} wraps it. */
public final class Saving {
  /** The name of a constant of the public {@code Waste.Kind}. */
  public final String kind;

  public final Trace trace;
  public final String holder;
  public final String headline;
  public final String advice;

  Saving(Found found) {
    TraceRow row = found.row;
    LeakPath path = new LeakPath(found.path, row.pileHop());
    Hop held = path.hops.get(row.pileHop());
    String type = path.end().type;
    String[] words = wordsFor(row.waste(), type.substring(type.lastIndexOf('.') + 1));
    kind = WasteKind.name(row.waste());
    holder =
        row.pileHop() > 0
            ? held.field
            : path.root.method != null
                ? "A local variable in " + path.root.method
                : path.root.toString();
    headline =
        Text.printable(
            Text.format(
                "%s has %s. Up to %s could be saved.",
                holder,
                Text.format(words[0], Text.count(row.count(), "instance")),
                Text.bytes(row.retainedBytes())));
    advice = words[1];
    trace =
        new Trace(
                headline,
                path,
                row.count(),
                row.bytes(),
                row.retainedBytes(),
                Collections.emptyList(),
                "")
            .neutral();
  }

  /** A format for the count of the objects, and the change to make. */
  private static String[] wordsFor(int kind, String type) {
    String of = "%s of " + type.replace("%", "%%");
    switch (kind) {
      case WasteKind.EMPTY_COLLECTIONS:
        return new String[] {
          of + " with no entry",
          "Create the collection when its first entry comes. Until then use null, or one empty"
              + " collection that all share."
        };
      case WasteKind.TINY_COLLECTIONS:
        return new String[] {
          of + " with only one or two entries",
          "Once it is filled, replace it with List.copyOf, Set.copyOf or Map.copyOf, or keep so few"
              + " entries in fields."
        };
      case WasteKind.OVERSIZED_COLLECTIONS:
        return new String[] {
          of + " with over three quarters of the room unused",
          "Give it a smaller initial capacity. A collection never shrinks, so after many removals"
              + " copy it into a new one."
        };
      case WasteKind.BOXED_NUMBERS:
        return new String[] {
          of + ", each an object for one number",
          "Use a primitive type for the field, or an array or a collection of primitives."
        };
      case WasteKind.ZERO_ARRAYS:
        return new String[] {
          of + " with only zeros or nulls",
          "Allocate the array when it is first written, make it smaller, or take it from a pool."
        };
      case WasteKind.DUPLICATE_STRINGS:
        return new String[] {
          of + " with the same text as another",
          "Share one string for each text where it is made, with a map or String.intern, or use an"
              + " enum."
        };
      default:
        return new String[] {
          of + " with the same elements as another",
          "Share one array among those who only read it, and copy it before a write."
        };
    }
  }

  @Override
  public String toString() {
    return trace + "\n\n" + advice;
  }
}
