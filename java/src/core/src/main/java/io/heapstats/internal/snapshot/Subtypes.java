package io.heapstats.internal.snapshot;

import io.heapstats.internal.schema.ClassRow;
import io.heapstats.internal.text.ClassNames;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** {@code instanceof}, answered from the supertypes that a snapshot recorded. */
final class Subtypes {
  private Subtypes() {}

  /**
   * How many objects are instances of {@code base}.
   *
   * @param matcher tells which rows stand for a class
   */
  static long instances(
      Rows rows, Class<?> base, Function<Class<?>, Predicate<HeapClass>> matcher) {
    Class<?> element = base;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    int dimensions = ClassNames.dimensions(base.getName());
    boolean takesAny = element == Object.class;
    boolean takesArrays = takesAny || element == Cloneable.class || element == Serializable.class;
    BitSet below = atOrBelow(rows, matcher.apply(element.isPrimitive() ? base : element));

    long instances = 0;
    ClassRow row = new ClassRow();
    for (int i = 0; i < rows.classes.size(); i++) {
      rows.source.classes(row, i);
      String name = rows.classes.get(i).name;
      int more = ClassNames.dimensions(name) - dimensions;
      boolean isSubtype;
      if (more != 0) {
        isSubtype = more > 0 && takesArrays;
      } else if (dimensions == 0 || element.isPrimitive()) {
        isSubtype = takesAny || below.get(i);
      } else {
        isSubtype = takesAny ? name.endsWith(";") : row.element() >= 0 && below.get(row.element());
      }
      instances += isSubtype ? row.instances() : 0;
    }
    return instances;
  }

  private static BitSet atOrBelow(Rows rows, Predicate<HeapClass> isBase) {
    List<List<Integer>> children = new ArrayList<>();
    rows.classes.forEach(unused -> children.add(new ArrayList<>()));
    Deque<Integer> pending = new ArrayDeque<>();
    ClassRow row = new ClassRow();
    for (int i = 0; i < rows.classes.size(); i++) {
      rows.source.classes(row, i);
      for (int j = 0; j < row.supertypesLength(); j++) {
        children.get(row.supertypes(j)).add(i);
      }
      if (isBase.test(rows.classes.get(i))) {
        pending.add(i);
      }
    }
    BitSet found = new BitSet();
    while (!pending.isEmpty()) {
      int next = pending.remove();
      if (!found.get(next)) {
        found.set(next);
        pending.addAll(children.get(next));
      }
    }
    return found;
  }
}
