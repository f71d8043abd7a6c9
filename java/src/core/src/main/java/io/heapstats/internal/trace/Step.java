package io.heapstats.internal.trace;

import io.heapstats.internal.schema.Via;
import io.heapstats.internal.text.Text;
import java.util.List;
import java.util.stream.Collectors;

/** One or more hops that a person would name together, such as the way to a map's value. */
public final class Step {
  /** What its hops lead through. */
  enum Kind {
    PLAIN,
    /** Through a map, to a key. */
    KEY,
    /** Through a queue, to an element. */
    QUEUED,
    /** Through a collection, to anything else that it contains. */
    CONTENT,
    /** To a part of a collection, such as its table. */
    COLLECTION_PART,
    THREAD_LOCAL,
    CLASS_VALUE,
    VIRTUAL_STACK
  }

  /** The reference in words. */
  public final String via;

  /** The field with its declaring class; empty if it goes through none that is worth naming. */
  public final String field;

  final Kind kind;
  final List<Hop> hops;

  Step(Kind kind, String via, String field, List<Hop> hops) {
    this.kind = kind;
    this.via = via;
    this.field = field;
    this.hops = hops;
  }

  /** The class of the object that it leads to. */
  public String className() {
    return end().type;
  }

  boolean isInCollection() {
    return kind == Kind.KEY
        || kind == Kind.QUEUED
        || kind == Kind.CONTENT
        || kind == Kind.COLLECTION_PART;
  }

  /** Whether it goes to a class, or on from there. */
  boolean leadsToLoader() {
    return end().via == Via.CLASS || end().via == Via.LOADER || end().loader != null;
  }

  /** Empty unless the graph shows keys. The entry that has a key may come before the last hop. */
  String labels() {
    return hops.stream().map(Hop::labels).distinct().collect(Collectors.joining());
  }

  Hop end() {
    return hops.get(hops.size() - 1);
  }

  @Override
  public String toString() {
    boolean isRepeated =
        hops.size() == 1 && kind == Kind.PLAIN && end().repeats > 1 && end().via != Via.GAP;
    String times = isRepeated ? ", " + Text.count(end().repeats, "time") : "";
    return Text.printable(via + times + ": " + end().what() + labels());
  }
}
