package io.heapstats;

import io.heapstats.internal.Text;
import io.heapstats.internal.schema.Via;
import java.util.List;
import java.util.Optional;

/** One step of a {@link LeakTrace}: a reference, and the object that it leads to. */
public final class LeakStep {
  enum Kind {
    PLAIN,
    /** Through a collection, to what it contains. */
    COLLECTION,
    /** To a part of a collection. */
    COLLECTION_PART,
    THREAD_LOCAL,
    CLASS_VALUE,
    VIRTUAL_STACK
  }

  final Kind kind;

  /** Those that it stands for. */
  final List<Hop> hops;

  private final String via;
  private final String field;

  LeakStep(Kind kind, String via, String field, List<Hop> hops) {
    this.kind = kind;
    this.via = via;
    this.field = field;
    this.hops = hops;
  }

  /** The reference in words, such as {@code HashMap value} or {@code its class}. */
  public String via() {
    return via;
  }

  /**
   * The field with its declaring class, as {@code com.shop.Cache.orders}. For the value of a {@code
   * ThreadLocal} or {@code ClassValue}, it is the field that has that object.
   */
  public Optional<String> field() {
    return field.isEmpty() ? Optional.empty() : Optional.of(field);
  }

  /** The class of the object that it leads to, as in source code. */
  public String className() {
    return end().type;
  }

  boolean isInCollection() {
    return kind == Kind.COLLECTION || kind == Kind.COLLECTION_PART;
  }

  Hop end() {
    return hops.get(hops.size() - 1);
  }

  @Override
  public String toString() {
    boolean isRepeated =
        hops.size() == 1 && kind == Kind.PLAIN && end().repeats > 1 && end().via != Via.GAP;
    String times = isRepeated ? ", " + Text.count(end().repeats, "time") : "";
    return Text.printable(via + times + ": " + end().what());
  }
}
